#pragma once
// The model loader. A model that it accepts is also saved again and applied.

#include <dynsurf/io/model_file.hpp>
#include <dynsurf/surface/built_in_model.hpp>
#include <dynsurf/surface/classify.hpp>

#include "fuzz/target.hpp"
#include "support/shapes.hpp"

namespace fuzz {

using namespace dynsurf;

/// A few patches of a trembling torus.
template <Feature F = ShapeIndexFeature>
const PatchSignals& small_signals() {
  static const PatchSignals signals = [] {
    const shapes::Mesh torus = shapes::torus(0.4, 8, 6);
    MeshSequence<double> sequence(torus.faces);
    for (Index t = 0; t < min_frames; ++t) {
      sequence.push_back(shapes::noisy(torus, 0.02, t).vertices);
    }
    return patch_signals(sequence, F{}, {.patches = 4});
  }();
  return signals;
}

/// The least that a model can hold, with each kind of describer and classifier in turn.
inline Model<> small_model(int kind) {
  const PatchSignals& signals = small_signals();
  const Index outputs = signals.outputs();
  Model<> model{{"a", "b"}, {"small", 48}, signals.feature, outputs, 4, 25, {}, Amplitudes{}, {}};
  std::vector<Lds<double>> words;
  for (const double pole : {0.5, -0.25}) {
    words.emplace_back(Matrix<double>::Identity(2, 2) * pole, Matrix<double>::Identity(outputs, 2));
  }
  References references{
      ReferenceRows{HistogramKernel::gaussian, Features::Identity(2, kind / 2 == 0 ? outputs : 2)}};
  if (kind / 2 == 1) {
    model.describer = PatchBags<GainDistance>{
        {{patch_hybrid}, {}, {}, {}, {words, 1}}, Features::Identity(2, 2), 1};
  } else if (kind / 2 == 2) {
    model.describer =
        SystemDistances<GainDistance>{SingleSystem{{patch_hybrid}}.one_mode(), {}, words};
    references.kept = ReferenceColumns{0, 1};
  }
  model.classifier = KnnClassifier{references, {0, 1}};
  if (kind % 2 == 1) {
    model.classifier = SvmClassifier{
        references,
        {1, {1, 1}, Matrix<double>::Identity(2, 2), Matrix<double>::Zero(2, 2), {1, 0}}};
  }
  model.still_scores.setZero(2);
  return model;
}

/// Looseness with the patches' shape.
inline Model<> model_of_shape() {
  Model<> model = built_in_model();
  const LoosenessOptions options{.shape_means = {2, 1, 0, 0}, .shape_deviations = {1, 1, 1, 1}};
  model.method.looseness = options;
  model.classifier = KnnClassifier{
      {ReferenceRows{HistogramKernel::gaussian, Features::Identity(2, options.feature_count())}},
      {0, 1}};
  return model;
}

inline void load_model(std::string_view bytes) {
  const Model<> model = parse_model(bytes, "model.json");
  const std::string saved = model_text(model);
  expect(accepts([&] {
           expect(model_text(parse_model(saved, "again.json")) == saved, "a round trip");
         }),
         "reads its own file");
  const Classification result =
      classify(model, model.method.looseness ? small_signals<CurvatureFeature>() : small_signals());
  expect(result.probabilities.allFinite(), "finite probabilities");
}

inline Target model_target() {
  return {"model", load_model, [] {
            std::vector<std::string> seeds;
            for (int kind = 0; kind < 6; ++kind) {
              const std::string& seed = seeds.emplace_back(model_text(small_model(kind)));
              expect(accepts([&] { load_model(seed); }), "a seed");
            }
            seeds.push_back(model_text(built_in_model()));
            seeds.push_back(model_text(model_of_shape()));
            seeds.push_back(read_file(DYNSURF_TESTS_DIR "/fixtures/model-v1-amplitude.json"));
            return seeds;
          }};
}

}  // namespace fuzz
