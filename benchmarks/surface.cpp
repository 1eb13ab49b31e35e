// The surface classifier through its headers, on simulated figures. Items are frames.

#include <dynsurf/surface/classifier.hpp>
#include <dynsurf/surface/correction.hpp>

#include "support/figures.hpp"
#include "support/looped.hpp"
#include "support/timing.hpp"

namespace surface_benchmark {

using namespace figures;

const Sample& dancer(Index vertices) {
  static std::map<Index, Sample> made;
  if (!made.contains(vertices))
    made[vertices] = make_sample({.vertices = vertices, .frames = 60, .seed = 7});
  return made[vertices];
}

void add_sizes(Index vertices, Index frames) {
  const std::string size = concat("/v", vertices, "_t", frames);
  const auto sequence = [=] { return Looped{dancer(vertices).sequence, frames}; };
  timing::add("patch_signals" + size, [=](benchmark::State& state) {
    timing::measure(state, frames, [input = sequence()] { return patch_signals(input); });
  });
  if (vertices > 10'000) return;  // The rest works on patches, whatever the vertices.
  timing::add("classify_signals" + size, [=](benchmark::State& state) {
    timing::measure(state, frames, [&trained = model(), signals = patch_signals(sequence())] {
      return classify(trained, signals);
    });
  });
  timing::add("segment_signals" + size, [=](benchmark::State& state) {
    timing::measure(state, frames,
                    [signals = patch_signals(sequence())] { return segment(signals); });
  });
}

const bool registered = [] {
  for (const Index vertices : {10'000, 100'000}) {
    for (const Index frames : {192, 1920}) add_sizes(vertices, frames);
  }
  for (const Index count : {2, 20}) {
    timing::add(concat("train_signals/captures", count), [=](benchmark::State& state) {
      std::vector<LabelledSignals> captures(count);
      for (Index i = 0; i < count; ++i) captures[i] = sample(static_cast<Outfit>(i % 3)).measured;
      timing::measure(state, 50 * count, [&] { return train(captures, {"cloth", "skin"}); });
    });
  }
  timing::add("correction/v10000", [](benchmark::State& state) {
    const Mesh<float> mesh = dancer(10'000).sequence.mesh(0);
    timing::measure(state, 1, [&, correct = CurvatureCorrection(mesh)] {
      return correct(mesh.vertices, mesh);
    });
  });
  return true;
}();

}  // namespace surface_benchmark
