#pragma once
/// @file
/// Models as versioned JSON files. Every later release opens what this one writes.

#include <dynsurf/io/detail/json_archive.hpp>
#include <dynsurf/io/output.hpp>
#include <dynsurf/surface/model.hpp>

#include <string>
#include <string_view>

namespace dynsurf {

/// The version of the model format that `write_model` writes, and the newest that is read.
inline constexpr int model_version = 1;

/// A distance that a model file can name.
template <class D>
concept StorableDistance = SystemDistance<D> && Storable<D>;

namespace detail {

/// The members of a method, but for its variant.
template <class Archive, class Method>
void method_members(const Archive& at, Method& method) {
  at("name", method.name);
  at("descriptor", method.descriptor, {"bag", "system", "amplitude"});
  at("window", method.window);
  at("kernel", method.kernel, {"chi-square", "laplacian", "sub-linear", "gaussian"});
  at("neighbours", method.neighbours);
  at("per_region", method.per_region);
  at("adaptive", method.adaptive);

  const Archive hybrid = at.section("hybrid");
  hybrid("modes", method.hybrid.modes);
  hybrid("order", method.hybrid.order);
  hybrid("choose_modes", method.hybrid.choose_modes);
  hybrid("max_radius", method.hybrid.max_radius);
  hybrid("gain_floor", method.hybrid.gain_floor);
  hybrid("min_duration", method.hybrid.min_duration);
  hybrid("switch_cost", method.hybrid.switch_cost);
  hybrid("shrinkage", method.hybrid.shrinkage);
  hybrid("rounds", method.hybrid.rounds);

  const Archive codebook = at.section("codebook");
  codebook("size", method.codebook.size);
  codebook("method", method.codebook.method, {"faster-pam", "alternating", "mds-k-means"});
  codebook("sample_size", method.codebook.sample_size);
  codebook("restarts", method.codebook.restarts);
  codebook("seed", method.codebook.seed);
  codebook("dimensions", method.codebook.dimensions);

  const Archive weighting = at.section("weighting");
  weighting("nearest", method.weighting.nearest);
  weighting("alpha", method.weighting.alpha);
  weighting("beta", method.weighting.beta);
  weighting("normalise", method.weighting.normalise);
}

/// The members of a model, with its variant's distance as a name and parameters.
template <class Archive, class Model, class Stored>
void model_members(const Archive& at, Model& model, Stored& variant) {
  at("classes", model.classes);
  const Archive signals = at.section("signals");
  signals("feature", model.feature.name);
  signals("parameters", model.feature.parameters);
  signals("outputs", model.outputs);
  signals("patches", model.patches);
  signals("fps", model.fps);
  signals("level", model.liveliness.level);
  signals("gesture", model.liveliness.gesture);

  const Archive method = at.section("method");
  method_members(method, model.method);
  method("distance", variant.distance);
  method("distance_parameters", variant.parameters);
  method("pooling", variant.pooling);
  method("differences", variant.differences);

  const Archive codebook = at.section("codebook");
  codebook("max_distance", model.codebook.max_distance);
  codebook("usual_novelty", model.usual_novelty);
  codebook("class_histograms", model.class_histograms);
  codebook.list("words", model.codebook.words, [](const Archive& word, auto& system) {
    word("A", system.A);
    word("C", system.C);
    word("g", system.g);
    word("Q", system.Q);
    word("R", system.R);
    word("offset", system.offset);
    word("gain", system.gain);
  });

  const Archive learner = at.section("learner");
  learner("references", model.references);
  learner("reference_classes", model.reference_classes);
  learner("gamma", model.machine.gamma);
  learner("counts", model.machine.counts);
  learner("coefficients", model.machine.coefficients);
  learner("bias", model.machine.bias);
  learner("calibration", model.calibration.scale);
  learner("still_scores", model.still_scores);
  learner("validation_accuracy", model.validation_accuracy);
}

struct StoredVariant {
  std::string distance;
  Parameters parameters;
  double pooling = 0;
  Index differences = 0;
};

}  // namespace detail

/// The text of a model's file.
/// @throws InvalidInput if the model is not whole, or its feature was not `Storable`.
template <StorableDistance D>
[[nodiscard]] std::string model_text(const Model<D>& model) {
  model.validate();
  require(!model.feature.name.empty(), "the model's feature has no name to be saved under");
  nlohmann::json document{{"format", "dynsurf-model"}, {"version", model_version}};
  const Variant<D>& chosen = model.variant();
  const detail::StoredVariant variant{std::string(D::name), chosen.distance.parameters(),
                                      chosen.pooling, chosen.differences};
  detail::model_members(detail::JsonWriter(document), model, variant);
  return document.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

/// Writes a model, whole or not at all.
/// @throws FileError if the file cannot be written.
template <StorableDistance D>
void write_model(const Path& file, const Model<D>& model) {
  write_file(file, model_text(model));
}

/// As `read_model`, from a file's `bytes`. `name` appears in messages.
template <StorableDistance D = GainDistance>
[[nodiscard]] Model<D> parse_model(std::string_view bytes, const Path& name) {
  using detail::fail_in;
  try {
    const nlohmann::json document = nlohmann::json::parse(bytes);
    if (!document.contains("format") || document["format"] != "dynsurf-model") {
      fail_in(name, "not a dynsurf model");
    }
    const detail::JsonReader reader(document);
    Index version = 0;
    reader("version", version);
    require(version >= 1, "its version is ", version);
    if (version > model_version) {
      fail_in(name, "the model is from a newer dynsurf: its format is version ", version,
              ", and this release reads up to ", model_version);
    }
    Model<D> model;
    detail::StoredVariant variant;
    detail::model_members(reader, model, variant);
    if (variant.distance != D::name) {
      fail_in(name, "the model's distance is '", variant.distance, "', not '", D::name, "'");
    }
    model.method.variants.push_back(
        {D::from_parameters(variant.parameters), variant.pooling, variant.differences});
    model.validate();
    return model;
  } catch (const nlohmann::json::parse_error& error) {
    fail_in(name, "the model is damaged: its JSON breaks off or is wrong at byte ", error.byte);
  } catch (const nlohmann::json::exception& error) {
    fail_in(name, "the model is damaged: ", error.what());
  } catch (const InvalidInput& error) {
    fail_in(name, "the model is damaged: ", error.what());
  }
}

/// Reads a model that was trained with the distance `D`.
/// @throws FileError if the file is unreadable, damaged, of a newer version or of another distance.
template <StorableDistance D = GainDistance>
[[nodiscard]] Model<D> read_model(const Path& file) {
  return parse_model<D>(read_file(file), file);
}

}  // namespace dynsurf
