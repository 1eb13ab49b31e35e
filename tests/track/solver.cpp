#include <dynsurf/core/random.hpp>
#include <dynsurf/track/detail/pipeline.hpp>
#include <dynsurf/track/detail/template_model.hpp>
#include <dynsurf/track/detail/transport.hpp>
#include <dynsurf/track/detail/verdict.hpp>

#include "support/catch.hpp"
#include "support/shapes.hpp"
#include "support/threads.hpp"

namespace track_solver_test {
namespace own = dynsurf::detail::tracking;
using dynsurf::Index;
using dynsurf::Random;

own::Point random_point(Random& random) { return own::row_of(random.normal<float>(1, 3), 0); }

own::Samples random_samples(Index count, Random& random) {
  own::Samples samples(count);
  for (int v = 0; own::Sample & sample : samples) {
    sample = {3.F * random_point(random), own::normalised(random_point(random)), 1, v++};
  }
  own::sort_spatially(samples);
  return samples;
}

own::PatchModel torus_patches() {
  const shapes::Mesh torus = shapes::torus(0.4, 30, 12);
  const dynsurf::detail::VertexView<double> vertices(torus.vertices);
  return own::TemplateBuilder<>(vertices, torus.faces, 30, true).model().patches;
}

TEST_CASE("the search between packets finds what brute force finds") {
  Random random(1);
  const own::Samples targets = random_samples(GENERATE(1, 17, 5000), random);
  const own::PointIndex index(own::packed(targets));
  constexpr float limit = 9;
  for (const own::Packet& query : own::packed(random_samples(90, random))) {
    const own::Nearest found = index.nearest(query, limit, {.min_agreement = 0.5F, .turn_cost = 2});
    for (int i = 0; i < query.size; ++i) {
      float least = limit;
      for (const own::Sample& target : targets) {
        const float agreement = dot(target.normal, own::lane(query.normal, i));
        const float squared = own::squared_norm(target.point - own::lane(query.point, i));
        if (agreement > 0.5F) least = std::min(least, squared + 2 * (1 - agreement));
      }
      CHECK(own::lane(found.cost, i) == Approx(least).margin(1e-4));
      CHECK((found.place_of(i) >= 0) == (least < limit));
    }
  }
}

TEST_CASE("the block Cholesky solves its equations") {
  constexpr int count = 40;
  Random random(2);
  std::vector<std::vector<int>> neighbours(count);
  for (int k = 0; k < count; ++k) {
    neighbours[k] = {(k + 1) % count, (k + count - 1) % count, (k + 7) % count,
                     (k + count - 7) % count};
  }
  own::BlockCholesky<> system(neighbours);
  std::vector<own::Vec6> x(count, own::Vec6::Zero()), b = x;
  for (own::Vec6& part : x)
    std::generate_n(part.data(), 6, [&] { return static_cast<float>(random.normal()); });
  for (int k = 0; k < count; ++k) {
    for (int i = 0; i < 6; ++i) b[k][i] += (system.at(k, k)(i, i) = 20) * x[k][i];
    for (const int l : neighbours[k]) {
      for (int i = 0; i < 36 && system.stores(k, l); ++i) {
        const float entry = system.at(k, l)(i / 6, i % 6) = static_cast<float>(random.normal());
        b[k][i / 6] += entry * x[l][i % 6];
        b[l][i % 6] += entry * x[k][i / 6];
      }
    }
  }
  REQUIRE((system.factorise() && system.solve(b)));
  for (int k = 0; k < count; ++k) CHECK((b[k] - x[k]).norm() < 1e-4);

  system.clear();
  CHECK_FALSE(system.factorise());
}

TEST_CASE("a rigid fit recovers any rotation, also from points in a plane") {
  Random random(3);
  const own::Mat3 turn =
      own::rotation_by(GENERATE(0.F, 1.F, 3.1415927F) * own::Point{0.6F, 0, 0.8F});
  const float depth = GENERATE(0.F, 1.F);
  const own::Point shift{5, -2, 1};
  own::RigidFit fit;
  for (own::Sample sample : random_samples(20, random)) {
    sample.point.z *= depth;
    fit.add(sample.point, turn * sample.point + shift, 1);
  }
  const own::Pose pose = fit.pose({});
  CHECK(own::norm(pose.rotation.x - turn.x) + own::norm(pose.rotation.z - turn.z) < 1e-4);
  CHECK(own::norm(pose.centre - shift) < 1e-4);
}

TEST_CASE("rigidity alone takes scattered patches back to the template's shape") {
  const own::PatchModel model = torus_patches();
  Random random(4);
  own::Poses poses = model.rest();
  for (own::Pose& pose : poses) {
    pose = {own::rotation_by(0.2F * random_point(random)), pose.centre + random_point(random)};
  }
  const auto worst = [&] {
    float squared = 0;
    for (const own::PatchPair& pair : model.pairs()) {
      squared = std::max(squared, own::PairStrain(model, pair, poses).squared);
    }
    return squared;
  };
  REQUIRE(worst() > 1);
  own::PoseSolver<> solver(model);
  for (int i = 0; i < 5; ++i) {
    std::vector<own::DataTerm> none(model.size());
    solver.step(model, none, {.elastic = 1000}, poses);
  }
  CHECK(worst() < 1e-3);
}

TEST_CASE("transport reaches a surface that no nearest point would") {
  const own::PatchModel model = torus_patches();
  const own::Point shift{25, 0, 20};
  own::Samples frame = model.centres(model.rest());
  for (own::Sample& sample : frame) sample.point += shift;
  own::PoseSolver<> solver(model);
  const own::Poses poses = own::transported(model, solver, {model, frame}, 1, model.rest());
  for (int k = 0; k < model.size(); ++k) CHECK(own::norm(poses[k].centre - frame[k].point) < 3);
}

TEST_CASE("a pipeline finishes the frames before the earliest failure, in order") {
  std::vector<Index> finished;
  const auto run = [&] {
    own::Pipeline().run(50, {[](Index t) { dynsurf::require(t != 22, "late"); },
                             [](Index t) { dynsurf::require(t != 20, "early"); },
                             [&](Index t) { finished.push_back(t); }});
  };
  CHECK_THROWS_WITH(with_threads(GENERATE(1, 4), run), "early");
  CHECK(finished.size() == 20);
  CHECK(std::ranges::is_sorted(finished));
}

TEST_CASE("a fit is lost for each reason alone") {
  const auto failure = [](float own::Misfit::* measure, float value) {
    own::Registered fit;
    fit.misfit.unexplained = fit.misfit.stray = 0;
    fit.misfit.*measure = value;
    return own::FitHistory().failure(fit);
  };
  CHECK(failure(&own::Misfit::stray, 0.05F).empty());
  CHECK_THAT(failure(&own::Misfit::stray, 0.2F), says("20% of the template is far"));
  CHECK_THAT(failure(&own::Misfit::unexplained, 0.7F), says("not the template's shape"));
  CHECK_THAT(failure(&own::Misfit::strain, 0.6F), says("stretched or twisted"));
  CHECK_THAT(failure(&own::Misfit::stretch, 2), says("stretched or twisted"));
}

}  // namespace track_solver_test
