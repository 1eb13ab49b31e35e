#pragma once
/// @file
/// How a model of surfaces is stored, and how one of version 1 is read.

#include <dynsurf/io/detail/part_members.hpp>
#include <dynsurf/surface/model.hpp>

#include <numeric>
#include <string>
#include <utility>

namespace dynsurf::detail {

template <>
struct Members<ActivityOptions> {
  static void visit(const auto& at, auto& options) {
    at("pooling", options.pooling);
    at("still_strain", options.still_strain);
    at("still_persistence", options.still_persistence);
    at("drift", options.drift);
    at("moving_share", options.moving_share);
    at("tail", options.tail);
    at("level_position", options.level_position);
    at("usual_contrast", options.usual_contrast);
    at("least_contrast", options.least_contrast);
    at("gesture_range", options.gesture_range);
    at("bare_level", options.bare_level);
    at("fade", options.fade);
  }
};

template <>
struct Members<LoosenessOptions> {
  static void visit(const auto& at, auto& options) {
    at("joint_modes", options.joint_modes);
    at("least_residual", options.least_residual);
    at("least_strain", options.least_strain);
    at("usual_travel", options.usual_travel);
    at("calm_exponent", options.calm_exponent);
    at("most_calm", options.most_calm);
    at("tracked_isometry", options.tracked_isometry);
    at("most_isometry", options.most_isometry);
    at("quiet_share", options.quiet_share);
    at("camera_noise", options.camera_noise);
    at("edge", options.edge);
    at("agreement", options.agreement);
    at("skin_share", options.skin_share);
    at("usual_skin", options.usual_skin);
    at("usual_cloth", options.usual_cloth);
    at("sure_cloth", options.sure_cloth);
    at("bare_odds", options.bare_odds);
    at("weights", options.weights);
    at.unless_empty("shape_means", options.shape_means);
    at.unless_empty("shape_deviations", options.shape_deviations);
    if (!options.shape_means.empty()) at("shape_weight", options.shape_weight);
  }
};

template <class D>
struct Members<PatchBags<D>> {
  using Base = Members<SystemBags<HybridModes, D, SoftWeighting>>;
  static constexpr std::string_view name = Base::name;
  static PatchBags<D> blank(const JsonReader& at) { return {Base::blank(at)}; }
  static void visit(const auto& at, auto& bags) {
    Base::visit(at, bags);
    visit_typical(at, bags);
  }
  static void visit_typical(const auto& at, auto& bags) {
    at("class_histograms", bags.class_histograms);
    at("usual_novelty", bags.usual_novelty);
  }
};

template <class D, class C>
struct Members<Model<D, C>> {
  static void visit(const auto& at, auto& model) {
    visit_settings(at, model);
    members(at.section("method").section("activity"), model.method.activity);
    at.section("signals")("as_given", model.as_given);
    auto& looseness = model.method.looseness;
    if constexpr (requires { at.has(""); }) {
      if (at.section("method").has("looseness")) looseness.emplace();
    }
    if (looseness) members(at.section("method").section("looseness"), *looseness);
    named_part(at, "describer", model.describer);
    named_part(at, "classifier", model.classifier);
    visit_scores(at.section("scores"), model);
    at.section("scores").unless_empty("unvalidated_classes", model.unvalidated_classes);
  }

  /// Those that all versions have in one place.
  static void visit_settings(const auto& at, auto& model) {
    at("classes", model.classes);
    const auto signals = at.section("signals");
    signals("feature", model.feature.name);
    signals("parameters", model.feature.parameters);
    signals("outputs", model.outputs);
    signals("patches", model.patches);
    signals("fps", model.fps);
    signals("level", model.motion.level);
    signals("gesture", model.motion.gesture);
    const auto method = at.section("method");
    method("name", model.method.name);
    method("window", model.method.window);
    method("pooling", model.method.pooling);
    method("per_region", model.method.per_region);
    method("adaptive", model.method.adaptive);
  }

  static void visit_scores(const auto& at, auto& model) {
    at("calibration", model.calibration.scale);
    at("still_scores", model.still_scores);
    at.unless_empty("validation_accuracy", model.validation_accuracy);
  }
};

/// Version 1 has the members of every description and learner side by side, and fixed the activity.
template <Storable D>
[[nodiscard]] Model<D> read_model_version_1(const JsonReader& at) {
  Model<D> model;
  const JsonReader method = at.section("method");
  const JsonReader codebook = at.section("codebook");
  const JsonReader learner = at.section("learner");
  Members<Model<D>>::visit_settings(at, model);
  Members<Model<D>>::visit_scores(learner, model);
  model.as_given = true;
  model.method.activity = {.pooling = 0.04,
                           .still_strain = 0.01,
                           .still_persistence = 0.25,
                           .drift = 1e-4,
                           .moving_share = 0.25,
                           .tail = 0.1,
                           .level_position = 0.75,
                           .usual_contrast = 1.6,
                           .least_contrast = 0.5,
                           .gesture_range = 1,
                           .bare_level = 1.2,
                           .fade = 0.5};

  std::string name;
  Parameters parameters;
  method("distance", name);
  method("distance_parameters", parameters);
  require(name == D::name, "its distance is '", name, "', not '", D::name, "'");
  PatchBags<D> bags{
      {{{.method = FitMethod::principal_components}}, {}, {}, D::from_parameters(parameters), {}}};
  Members<HybridOptions>::visit_numbers(method.section("hybrid"), bags.source.hybrid);
  members(method.section("weighting"), bags.weighting);
  members(method.section("codebook"), bags.options);
  codebook("max_distance", bags.codebook.max_distance);
  part_list(codebook, "words", bags.codebook.words);
  Members<PatchBags<D>>::visit_typical(codebook, bags);

  References references;
  kernel_member(method, std::get<ReferenceRows>(references.kept).kernel);
  learner("references", std::get<ReferenceRows>(references.kept).features);
  enum class Kind : std::uint8_t { bag, system, amplitude } kind{};
  method("descriptor", kind, {"bag", "system", "amplitude"});
  if (kind == Kind::bag) {
    model.describer.template emplace<PatchBags<D>>(std::move(bags));
  } else if (kind == Kind::system) {
    auto& columns = references.kept.emplace<ReferenceColumns>(bags.codebook.words.size());
    std::iota(columns.begin(), columns.end(), Index{0});
    model.describer.template emplace<SystemDistances<D>>(SystemDistances<D>{
        SingleSystem{bags.source}.one_mode(), bags.distance, std::move(bags.codebook.words)});
  } else {
    method("differences",
           model.describer.template emplace<Amplitudes>(Amplitudes{.floor = 1e-6}).differences);
  }

  KnnClassifier knn{std::move(references), {}, 0, {.balanced = true}};
  method("neighbours", knn.neighbours);
  learner("reference_classes", knn.labels);
  if (knn.neighbours == 0) {
    SvmClassifier svm{std::move(knn.references), {}};
    members(learner, svm.machine);
    model.classifier = std::move(svm);
  } else {
    model.classifier = std::move(knn);
  }
  return model;
}

}  // namespace dynsurf::detail
