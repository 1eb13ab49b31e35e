// Prints the tables of docs/tracking.md. It needs the real captures in DYNSURF_DATA. With the
// arguments RAW TRUTH [STEP [TEMPLATE]], it scores that take instead.

#include <dynsurf/io/file_sequence.hpp>
#include <dynsurf/io/read_mesh.hpp>
#include <dynsurf/track/forest_training.hpp>
#include <dynsurf/track/take.hpp>
#include <dynsurf/track/tracker.hpp>

#include "pixel_error.hpp"
#include "support/captures.hpp"
#include "support/tracking.hpp"

#include <algorithm>
#include <functional>
#include <iomanip>
#include <iostream>

namespace tracking_study {

using namespace raw_frames;

/// Raw frames, and the true mesh in each.
struct Trial {
  FileSequence<float> truth;
  std::function<Observation(const Tracker<float>&, Index)> observe;
  std::vector<CameraImages> cameras{};
};

Trial hulls() {
  return {FileSequence<float>(capture("crane")),
          [raw = FileSequence<float>(capture("crane-hulls"))](
              const Tracker<float>& tracker, Index t) { return tracker.observe(raw.mesh(t)); },
          read_cameras(capture("crane-views"))};
}

Trial shuffled_vertices(const std::string& name) {
  const FileSequence<float> truth(capture(name));
  return {truth, [truth](const Tracker<float>& tracker, Index t) {
            return tracker.observe(shuffled(truth.mesh(t), t));
          }};
}

/// Points drawn evenly by area, afresh in each frame, without normals.
Trial random_points(const std::string& name, Index count) {
  const FileSequence<float> truth(capture(name));
  return {truth, [truth, count](const Tracker<float>& tracker, Index t) {
            return tracker.observe(Mesh<float>{scattered(truth.mesh(t), count, t), {}});
          }};
}

void print(const std::string& name, const std::vector<double>& figures) {
  std::cout << "| " << name << std::fixed << std::setprecision(2);
  for (const double figure : figures) {
    if (!std::isnan(figure)) std::cout << " | " << figure;
  }
  std::cout << " |\n" << std::flush;
}

/// Tracks every `step`th frame from the true frame `begin` on. Frame 0, the template, is not
/// scored.
void print_run(const std::string& name, const Trial& trial, const TrackOptions& options = {},
               Index begin = 0, Index step = 1) {
  Tracker tracker(trial.truth.origin(), options);
  tracker.start_from(trial.truth.vertices(begin));
  double frames = 0, error = 0, worst = 0, farthest = 0, iterations = 0, lost = 0, views = 0,
         pixels = 0;
  for (Index t = begin; t < trial.truth.size(); t += step) {
    const TrackedFrame<float> frame = tracker.track(trial.observe(tracker, t));
    if (t == 0) continue;
    const Vertices<float> wanted = trial.truth.vertices(t);
    ++frames;
    error += vertex_error(frame.vertices, wanted);
    worst = std::max(worst, vertex_error(frame.vertices, wanted));
    farthest = std::max<double>(farthest, (frame.vertices - wanted).rowwise().norm().maxCoeff());
    iterations += frame.iterations;
    lost += frame.lost ? 1 : 0;
    if (t % 10 != 0 || trial.cameras.empty()) continue;
    ++views;
    pixels += cli::pixel_error(trial.cameras, static_cast<double>(t), frame.vertices,
                               trial.truth.faces());
  }
  print(name, {1000 * error / frames, 1000 * worst, 1000 * farthest, iterations / frames, lost,
               pixels / views});
}

/// Single frames, each tracked from the template's own pose.
void print_cold_starts(const std::string& name, const Trial& trial, const TrackOptions& options,
                       Index step) {
  double tried = 0, found = 0, unflagged = 0;
  for (Index t = 90; t < trial.truth.size(); t += step) {
    Tracker tracker(trial.truth.origin(), options);
    const TrackedFrame<float> frame = tracker.track(trial.observe(tracker, t));
    const bool near = vertex_error(frame.vertices, trial.truth.vertices(t)) <= 0.06;
    ++tried;
    found += near ? 1 : 0;
    unflagged += near || frame.lost ? 0 : 1;
  }
  print(name + ", cold starts: tried, within 60 mm, farther but not lost",
        {tried, found, unflagged});
}

/// A match's true place on the template is that of the true vertex nearest to its point.
void print_matches(const std::string& name, const Trial& trial, const TrackOptions& options) {
  Tracker tracker(trial.truth.origin(), options);
  const Vertices<float>& rest = trial.truth.origin().vertices;
  double all = 0, within5 = 0, within10 = 0;
  for (Index t = 90; t < trial.truth.size(); t += 10) {
    tracker.start_from(trial.truth.vertices(t - 1));
    const Vertices<double> truth = trial.truth.vertices(t).cast<double>();
    for (const auto& [point, match] : tracker.detect(trial.observe(tracker, t))) {
      Index nearest = 0;
      (truth.rowwise() - point.transpose()).rowwise().squaredNorm().minCoeff(&nearest);
      const float apart = (rest.row(nearest) - rest.row(match.vertex)).norm();
      ++all;
      within5 += apart < 0.05F ? 1 : 0;
      within10 += apart < 0.1F ? 1 : 0;
    }
  }
  print(name + ", matches within 5 and 10 cm, %", {100 * within5 / all, 100 * within10 / all});
}

void print_forest(const std::string& name, const Trial& trial) {
  constexpr Index unseen = 87;
  const auto forest = std::make_shared<const Forest>(
      train_forest(trial.truth.with_frames({0, unseen}), trial.truth.origin()));
  for (const TrackOptions& options : {TrackOptions{}, TrackOptions{.forest = forest}}) {
    const std::string kind = name + (options.forest ? " with forest" : " plain");
    print_run(kind + ", every frame", trial, options, unseen);
    print_run(kind + ", every 5th", trial, options, unseen, 5);
    print_cold_starts(kind, trial, options, 10);
  }
  print_cold_starts(name + " with forest", trial, {.forest = forest}, 1);
  print_matches(name, trial, {.forest = forest});
}

/// Drift is how far a vertex has moved from the true vertex that was nearest to it in frame 0.
void print_take(const std::vector<std::string>& arguments) {
  const SequenceOptions options{
      .frames = {.step = arguments.size() > 2 ? std::stoi(arguments[2]) : 1}, .allow_points = true};
  const FileSequence<float> raw(arguments[0], options), truth(arguments[1], options);
  TakeOptions settings;
  if (arguments.size() > 3) settings.template_mesh = read_mesh(arguments[3]);
  std::vector<Index> partners;
  Vertices<float> offsets;
  double mean = 0, rms = 0, lost = 0, unflagged = 0;
  const auto read = [&](Index t) {
    Mesh<float> mesh = raw.mesh(t);
    return TakeFrame{std::move(mesh.vertices), std::move(mesh.faces)};
  };
  const auto score = [&](Index t, const TrackedFrame<double>& frame) {
    const Vertices<float> found = frame.vertices.cast<float>(), all = truth.vertices(t);
    for (Index v = 0; t == 0 && v < found.rows(); ++v) {
      (all.rowwise() - found.row(v)).rowwise().squaredNorm().minCoeff(&partners.emplace_back());
    }
    const Vertices<float> apart = found - all(partners, Eigen::indexing::all);
    if (t == 0) offsets = apart;
    mean += (apart - offsets).rowwise().norm().mean();
    rms += vertex_error(apart, offsets);
    lost += frame.lost ? 1 : 0;
    unflagged += !frame.lost && vertex_error(apart, offsets) > 0.06 ? 1 : 0;
  };
  track_take({raw.size(), read}, settings, [](const TakePlan&) {}, score);
  const double scale = 1000 / static_cast<double>(raw.size());
  print("mean and RMS drift in mm, lost, over 60 mm but not lost",
        {scale * mean, scale * rms, lost, unflagged});
}

void print_all() {
  std::cout
      << "| Run | Vertex error, mm | Worst frame | Worst vertex | Iterations | Lost | Pixels |\n";
  print_run("hulls", hulls());
  print_run("hulls, ICP", hulls(), {.assignment = Assignment::nearest});
  print_run("hulls, no vertex fit", hulls(), {.fit_vertices = false});
  print_run("hulls, every 3rd", hulls(), {}, 0, 3);
  for (const std::string name : {"crane", "samba", "bouncing"}) {
    print_run(name + ", shuffled", shuffled_vertices(name));
    print_run(name + ", random points", random_points(name, 12'000));
  }
  print_forest("hulls", hulls());
  print_forest("bouncing", shuffled_vertices("bouncing"));
}

}  // namespace tracking_study

int main(int argc, char** argv) try {
  argc > 2 ? tracking_study::print_take({argv + 1, argv + argc}) : tracking_study::print_all();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
