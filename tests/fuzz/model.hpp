#pragma once
// The model loader. A model that it accepts is also saved again and applied.

#include <dynsurf/io/model_file.hpp>
#include <dynsurf/surface/classify.hpp>

#include "fuzz/target.hpp"
#include "support/shapes.hpp"

namespace fuzz {

using namespace dynsurf;

/// A few patches of a trembling torus.
inline const PatchSignals& small_signals() {
  static const PatchSignals signals = [] {
    const shapes::Mesh torus = shapes::torus(0.4, 8, 6);
    MeshSequence<double> sequence(torus.faces);
    for (Index t = 0; t < min_frames; ++t) {
      sequence.push_back(shapes::noisy(torus, 0.02, t).vertices);
    }
    return patch_signals(sequence, ShapeIndexFeature{}, {.patches = 4});
  }();
  return signals;
}

/// The least that a model of the method `name` can hold.
inline Model<> small_model(std::string_view name) {
  const PatchSignals& signals = small_signals();
  Model<> model;
  model.classes = {"a", "b"};
  model.method = named_method(name).method;
  model.method.variants.resize(1);
  model.feature = signals.feature;
  const Index outputs = model.outputs = signals.outputs();
  model.patches = 4;
  model.fps = 25;
  for (const double pole : {0.5, -0.25}) {
    model.codebook.words.emplace_back(Matrix<double>::Identity(2, 2) * pole,
                                      Matrix<double>::Identity(outputs, 2));
  }
  model.codebook.max_distance = model.usual_novelty = 1;
  model.class_histograms.setIdentity(2, 2);
  model.references.setIdentity(2, model.method.descriptor == Descriptor::amplitude ? outputs : 2);
  model.reference_classes = {0, 1};
  model.machine = {1, {1, 1}, Matrix<double>::Identity(2, 2), Matrix<double>::Zero(2, 2)};
  model.still_scores.setZero(2);
  return model;
}

inline void load_model(std::string_view bytes) {
  const Model<> model = parse_model(bytes, "model.json");
  const std::string saved = model_text(model);
  expect(accepts([&] {
           expect(model_text(parse_model(saved, "again.json")) == saved, "a round trip");
         }),
         "reads its own file");
  const Classification result = classify(model, small_signals());
  expect(result.probabilities.allFinite(), "finite probabilities");
}

inline Target model_target() {
  return {"model", load_model, [] {
            std::vector<std::string> seeds;
            for (const std::string_view name : method_names) {
              const std::string& seed = seeds.emplace_back(model_text(small_model(name)));
              expect(accepts([&] { load_model(seed); }), name);
            }
            return seeds;
          }};
}

}  // namespace fuzz
