#include <dynsurf/surface/correction.hpp>
#include <dynsurf/track/track_sequence.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"
#include "support/threads.hpp"
#include "support/tracking.hpp"

#include <functional>

namespace tracker_test {
using namespace raw_frames;

constexpr Index frames = 8;

Mesh<float> frame(Index t) { return dancer().sequence.mesh(t); }
shapes::Mesh wide(const Mesh<float>& mesh) { return {mesh.vertices.cast<double>(), mesh.faces}; }
Mesh<float> narrow(const shapes::Mesh& mesh) { return {mesh.vertices.cast<float>(), mesh.faces}; }

/// The last of the first `frames` frames, each of which `change` has been applied to.
TrackedFrame<float> follow(
    const Mesh<float>& template_mesh, const TrackOptions& options = {},
    const std::function<shapes::Mesh(shapes::Mesh)>& change = std::identity()) {
  Tracker tracker(template_mesh, options);
  TrackedFrame<float> result;
  for (Index t = 0; t < frames; ++t) {
    result = tracker.track(narrow(change(wide(shuffled(frame(t), t)))));
    REQUIRE_FALSE(result.lost);
  }
  return result;
}

double error(const TrackedFrame<float>& result) {
  const Vertices<float> truth = frame(frames - 1).vertices;
  return vertex_error(result.vertices.topRows(truth.rows()), truth);
}

/// A small part of how far the figure moves.
double allowed() { return 0.15 * vertex_error(frame(0).vertices, frame(frames - 1).vertices); }

TEST_CASE("the tracker leaves a template on its own frame") {
  Tracker tracker(frame(0));
  const TrackedFrame<float> result = tracker.track(frame(0));
  CHECK(vertex_error(result.vertices, frame(0).vertices) < 0.001);
  CHECK(result.residual < 0.001);
  CHECK(result.converged);
}

TEST_CASE("the tracker follows a dancer") {
  const TrackedFrame<float> result = follow(frame(0));
  CHECK(error(result) < allowed());
  CHECK(error(follow(frame(0), {.assignment = Assignment::nearest})) < allowed());
  CHECK(follow(frame(0), {.fit_vertices = false}).residual > 1.5 * result.residual);
  CHECK(Tracker(frame(0), {.max_iterations = 2}).track(frame(1)).iterations == 2);
}

TEST_CASE("tracking does not depend on the unit, the origin or the winding") {
  const auto moved = [](shapes::Mesh mesh) {
    mesh.vertices = 1000 * mesh.vertices.array() + 5000;
    return mesh;
  };
  const TrackedFrame<float> plain = follow(frame(0));
  const TrackedFrame<float> scaled = follow(narrow(moved(wide(frame(0)))), {}, moved);
  CHECK(vertex_error((scaled.vertices.array() - 5000) / 1000, plain.vertices) < 0.001);
  CHECK(scaled.residual == Approx(1000 * plain.residual).epsilon(0.1));
  CHECK(vertex_error(follow(frame(0), {}, shapes::inverted).vertices, plain.vertices) < 0.001);
  CHECK(error(follow(narrow(shapes::inverted(wide(frame(0)))))) < allowed());
}

TEST_CASE("soup is welded, and the result keeps the template's own vertices") {
  const TrackedFrame<float> result = follow(narrow(shapes::soup(wide(frame(0)))), {}, shapes::soup);
  CHECK(vertex_error(result.vertices, narrow(shapes::soup(wide(frame(frames - 1)))).vertices) <
        allowed());
}

TEST_CASE("specks and unused vertices of a template ride along") {
  const shapes::Mesh body = wide(frame(0));
  shapes::Mesh speck = shapes::sphere(0.005, 4, 3);
  speck.vertices.rowwise() += body.vertices.row(0);
  const shapes::Point beside = body.vertices.row(0).array() + 0.01;
  const TrackedFrame<float> result =
      follow(narrow(shapes::with_vertex(shapes::joined(body, speck), beside)));
  CHECK(error(result) < allowed());
  for (Index v = body.vertices.rows(); v < result.vertices.rows(); ++v) {
    CHECK((result.vertices.row(v) - result.vertices.row(0)).norm() < 0.03);
  }
}

TEST_CASE("the tracker takes oriented points, and a start other than the template") {
  Tracker<float> from_rest(frame(0));
  from_rest.start_from(facing_away(frame(20).vertices, 3, 2));
  const Mesh<float> away{facing_away(frame(21).vertices, 3, 2), frame(0).faces};
  const TrackedFrame<float> result =
      from_rest.track(from_rest.observe(away.vertices, vertex_normals(away)));
  CHECK_FALSE(result.lost);
  CHECK(vertex_error(result.vertices, away.vertices) < 0.03);
}

TEST_CASE("a sheet is followed whichever way its frames are wound") {
  const auto sheet = [](double height) {
    return shapes::graph(25, [=](double x, double y) { return height * (x * x + 0.5 * y * y); });
  };
  Tracker tracker(narrow(sheet(0.06)));
  for (int t = 1; t <= 6; ++t) {
    const shapes::Mesh truth = sheet(0.06 - 0.02 * t);
    const TrackedFrame<float> result =
        tracker.track(narrow(t % 2 == 0 ? truth : shapes::inverted(truth)));
    CHECK_FALSE(result.lost);
    CHECK((result.vertices - narrow(truth).vertices).cwiseAbs().maxCoeff() < 0.02);
  }
}

TEST_CASE("a frame that cannot be followed is lost, and the next is found again") {
  const Mesh<float> body = frame(1);
  Mesh<float> legs = body;
  Index kept = 0;
  for (const auto face : body.faces.rowwise()) {
    if (body.vertices(face[0], 1) < 0.9F) legs.faces.row(kept++) = face;
  }
  legs.faces.conservativeResize(kept, 3);
  const std::vector<Mesh<float>> wrong{narrow(shapes::sphere(0.4, 40, 20)),
                                       {2 * body.vertices, body.faces},
                                       {1e30F * body.vertices, body.faces},
                                       legs,
                                       {}};
  Tracker tracker(frame(0));
  const TrackedFrame<float> lost = tracker.track(wrong[GENERATE(0, 1, 2, 3, 4)]);
  CHECK(lost.lost);
  CHECK_FALSE(lost.reason.empty());
  CHECK(lost.vertices.allFinite());
  CHECK(std::isfinite(lost.residual));
  const TrackedFrame<float> found = tracker.track(body);
  CHECK_FALSE(found.lost);
  CHECK(vertex_error(found.vertices, body.vertices) < 0.01);
}

TEST_CASE("track_sequence delivers in order what a tracker gives, at any thread count") {
  MeshSequence<float> truth(frame(0).faces);
  for (Index t = 0; t < frames; ++t) truth.push_back(frame(t).vertices);
  const Shuffled<MeshSequence<float>> raw{truth};
  Index next = 0;
  bool in_step = true;
  Vertices<float> last;
  const auto note = [&](Index t, const Mesh<float>& seen, const TrackedFrame<float>& result) {
    in_step = in_step && t == next++ && seen.vertices == raw.mesh(t).vertices;
    last = result.vertices;
  };
  with_threads(3, [&] { track_sequence(raw, frame(0), {}, note); });
  CHECK(in_step);
  CHECK(next == frames);
  for (const int threads : {1, 2}) {
    CHECK(last == with_threads(threads, [] { return follow(frame(0)); }).vertices);
  }
  CHECK_THROWS_AS(track_sequence(raw, frame(0), {}, note, [](auto, auto, auto) { return false; }),
                  Cancelled);
}

TEST_CASE("a capture millions of units from the origin is tracked as it is there") {
  const auto run = [](double shift) {
    const auto far = [&](Index t) {
      return Mesh<double>{wide(frame(t)).vertices.array() + shift, frame(t).faces};
    };
    Tracker tracker(far(0), {.curvature = true});
    std::ignore = tracker.track(far(1));
    return tracker.track(far(2));
  };
  const TrackedFrame<double> near = run(0), far = run(5e6);
  CHECK(((far.vertices.array() - 5e6) - near.vertices.array()).abs().maxCoeff() < 1e-3);
  CHECK(far.curvature.row(9).isApprox(near.curvature.row(9), 0.01F));
}

TEST_CASE("a subject that has jumped, turned or lain down is found again") {
  int found = 0;
  for (int i = 0; i < 12; ++i) {
    const float heading = std::array{0.F, 1.7F, 3.F}[i % 3];
    Mesh<float> away{facing_away(frame(i < 6 ? 10 : 25).vertices, heading, 2), frame(0).faces};
    if (i % 2 == 1) away.vertices = away.vertices(Eigen::indexing::all, {1, 2, 0}).eval();
    const TrackedFrame<float> fit = Tracker(frame(0)).track(shuffled(away, 1));
    found += static_cast<int>(!fit.lost && vertex_error(fit.vertices, away.vertices) < 0.06);
  }
  CHECK(found >= 11);  // The figure's front is much like its back, and one fit takes them so.
}

TEST_CASE("a point cloud without normals is tracked, whichever way its noise falls") {
  Tracker tracker(frame(0));
  TrackedFrame<float> result;
  for (Index t = 0; t < frames; ++t) {
    result = tracker.track(Mesh<float>{scattered(frame(t), 12'000, t), {}});
    REQUIRE_FALSE(result.lost);
  }
  CHECK(error(result) < 2 * allowed());
}

TEST_CASE("each vertex's distance is that from the frame") {
  const auto ball = [](double radius) { return narrow(shapes::sphere(radius, 60, 30)); };
  const TrackedFrame<float> near = Tracker(ball(1)).track(ball(1));
  CHECK(near.distances.maxCoeff() < 0.002);
  const TrackedFrame<float> far = Tracker(ball(1)).track(ball(0.25));
  REQUIRE(far.lost);
  CHECK(far.distances.minCoeff() == Approx(0.75).margin(0.01));
  CHECK(far.distances.maxCoeff() == Approx(0.75).margin(0.01));
  CHECK(Tracker(ball(1)).track(Mesh<float>{}).distances.array().isNaN().all());
}

TEST_CASE("corrected curvature is the raw frame's, not the tracked mesh's") {
  // Ripples that the coarse template cannot show.
  const Mesh<float> coarse = narrow(shapes::graph(12, [](double, double) { return 0.0; }));
  const Mesh<float> raw = narrow(
      shapes::graph(GENERATE(89, 133), [](double x, double) { return 0.002 * std::cos(20 * x); }));
  Tracker tracker(coarse, {.curvature = true});
  const TrackedFrame<float> tracked = tracker.track(raw);
  CorrectedMeshSequence sequence(coarse);
  sequence.push_back(tracked.vertices, raw);
  sequence.push_back(coarse.vertices, Mesh<float>{raw.vertices.array() + 9, raw.faces}, true);
  REQUIRE(sequence.size() == 2);
  for (const Index v : {40, 41, 42, 43}) {
    const double wanted = 0.8 * std::cos(20 * tracked.vertices(v, 0));
    CHECK(sequence.curvature(0)(v, 0) == Approx(wanted).margin(0.2));
    CHECK(tracked.curvature(v, 0) == Approx(wanted).margin(0.2));
  }
  CHECK(sequence.vertices(0) == tracked.vertices);
  CHECK((!sequence.lost(0) && sequence.lost(1) && sequence.curvature(1).array().isNaN().all()));
}

TEST_CASE("the tracker refuses bad input") {
  Mesh<float> broken = frame(0);
  broken.vertices(3, 1) = std::numeric_limits<float>::quiet_NaN();
  CHECK_THROWS_WITH(Tracker(broken), says("vertex 3"));
  CHECK_THROWS_WITH(Tracker(Mesh<float>{frame(0).vertices, {}}), says("no faces"));
  CHECK_THROWS_WITH(Tracker(Mesh<float>{0 * frame(0).vertices, frame(0).faces}), says("area"));
  CHECK_THROWS_WITH(Tracker(narrow(shapes::noisy(shapes::soup(wide(frame(0))), 1e-4))),
                    says("small pieces"));
  CHECK_THROWS_WITH(Tracker(frame(0), {.patches = 0}), says("patch count"));
  CHECK_THROWS_WITH(Tracker(frame(0), {.rigidity = -1}), says("rigidity"));
  Tracker tracker(frame(0));
  CHECK_THROWS_WITH(tracker.track(broken), says("vertex 3"));
  CHECK_THROWS_WITH(tracker.observe(frame(0).vertices, Vertices<float>::Ones(5, 3).eval()),
                    says("5 normals"));
  CHECK_THROWS_AS(tracker.start_from(Vertices<float>::Zero(5, 3).eval()), InvalidInput);
  CHECK_THROWS_WITH(tracker.detect(tracker.observe(frame(0))), says("forest"));
}

}  // namespace tracker_test
