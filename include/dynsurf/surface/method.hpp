#pragma once
/// @file
/// A method is one choice of the classifier's parts: a description, a distance and a learner.

#include <dynsurf/learn/svm_training.hpp>
#include <dynsurf/surface/model.hpp>

#include <array>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace dynsurf {

/// What stands for a patch: the bag of its modes (Eq. 9), its one system, or its amplitudes.
using PatchDescription = std::variant<BagOfSystems<>, SingleSystem, Amplitudes>;

/// That of the default method.
[[nodiscard]] inline PatchDescription default_description() {
  return BagOfSystems<>{.source = {patch_hybrid}};
}

/// The learners of the named methods.
using PatchLearner = std::variant<SvmLearner, KnnLearner>;

/// Settings between which training chooses, by cross-validation.
template <SystemDistance D>
struct Variant {
  D distance{};  ///< Between systems.
  double pooling =
      default_pooling;  ///< Radius over which features are averaged, on a surface of area 1.
  PatchDescription description = default_description();  ///< Of each patch.

  /// If set, the learner reads the patches' looseness instead of their description. Such a variant
  /// is passed over unless there are two classes, the feature is the default, and the method adapts
  /// and is not per region.
  std::optional<LoosenessOptions> looseness{};

  /// How its systems are fitted, if it has any.
  [[nodiscard]] HybridOptions* hybrid() { return detail::hybrid_of(description); }
};

namespace detail {

/// The default method's SVM, where `L` can hold one.
template <Learner L>
[[nodiscard]] L default_learner() {
  if constexpr (std::same_as<L, PatchLearner> || std::same_as<L, SvmLearner>) {
    return SvmLearner{HistogramKernel::chi_square,
                      {.gammas = {0.125, 0.25, 0.5, 1}, .costs = {0.25, 1, 4}}};
  } else {
    return {};
  }
}

}  // namespace detail

/// How patches are described and told apart. The defaults, with `default_method`'s variants, are
/// the default method.
template <SystemDistance D = GainDistance, Learner L = PatchLearner>
struct Method {
  std::string name = "default";  ///< For people to read.
  /// The first is used, unless another validates clearly better.
  std::vector<Variant<D>> variants{};
  L learner = detail::default_learner<L>();  ///< From features to classes.
  Index window = default_window;             ///< About how many frames are described at a time.
  bool per_region = false;  ///< One row of features for each region, which must then be given.
  /// Judges amplitude against the capture's own level of motion, and takes a patch that shows only
  /// noise for the stillest class. Training turns it off if no capture has two classes.
  bool adaptive = true;
  ActivityOptions activity{};  ///< How it does so.

  /// What a model keeps of it, with one of the variants.
  [[nodiscard]] MethodSettings settings(const Variant<D>& variant) const {
    return {name, window, variant.pooling, per_region, adaptive, activity, variant.looseness};
  }

  /// @throws InvalidInput if there is no variant, or a setting is out of range.
  void validate() const {
    detail::require_setting("number of variants", std::ssize(variants), 1, 1000);
    for (const Variant<D>& variant : variants) {
      settings(variant).validate();
      if (const HybridOptions* hybrid = detail::hybrid_of(variant.description))
        detail::validate_for_patches(*hybrid);
    }
  }
};

/// The default method: looseness, or else a bag of systems under the gain-aware distance.
///
/// Its first variant tells skin from cloth, and amplitude leads in its second. Dynamics lead in the
/// others, which tell materials apart and need more of the surface to do so.
[[nodiscard]] inline Method<> default_method() {
  return {.variants = {{.distance = {.martin_weight = 0.05}, .looseness = LoosenessOptions{}},
                       {.distance = {.martin_weight = 0.05}},
                       {.distance = {.martin_weight = 3}, .pooling = 0.2},
                       {.distance = {.martin_weight = 3}, .pooling = 1}}};
}

/// The names that `named_method` takes: the paper's six, then `amplitude` and `default`.
inline constexpr std::array<std::string_view, 8> method_names = {
    "d-nn", "d-svm", "sw-svm-1lds", "sw-5nn", "sw-svm", "swtf-svm", "amplitude", "default"};

/// A method and the feature that it is meant for.
struct NamedMethod {
  Method<> method;     ///< For `train`.
  FeatureTag feature;  ///< For `patch_signals`.
};

/// One of `method_names`. The paper's have its settings: N = 4, n = 6, K = 8, α = 0.7, β = 0.3.
/// @throws InvalidInput for any other name.
[[nodiscard]] inline NamedMethod named_method(std::string_view name) {
  require(std::ranges::find(method_names, name) != method_names.end(), "there is no method '", name,
          "'");
  Method<> method = default_method();
  method.name = name;
  if (name != "default") method.variants.erase(method.variants.begin());
  auto& svm = std::get<SvmLearner>(method.learner);
  if (name == "amplitude") {
    svm.kernel = HistogramKernel::gaussian;
    for (Variant<GainDistance>& variant : method.variants)
      variant.description = Amplitudes{.differences = 2};
    method.variants[0].description = Amplitudes{};
  }
  if (name == "amplitude" || name == "default") return {method, tag_of(CurvatureFeature{})};

  BagOfSystems<> bag{
      .source = {patch_hybrid},
      .codebook = {
          .size = 8, .method = CodebookMethod::alternating, .sample_size = 2000, .restarts = 10}};
  bag.source.hybrid.modes = name.starts_with("d-") || name == "sw-svm-1lds" ? 1 : 4;
  bag.source.hybrid.order = 6;
  if (name == "sw-svm-1lds") bag.codebook.method = CodebookMethod::mds_k_means;
  if (name != "swtf-svm") bag.weighting.options.beta = 0;
  method.variants = {
      {.distance = {.martin_weight = 1, .gain_weight = 0}, .pooling = 0, .description = bag}};
  method.adaptive = false;
  if (name.starts_with("d-")) {
    method.variants[0].description = SingleSystem{bag.source};
    svm.kernel.reset();
  }
  if (name.ends_with("nn"))
    method.learner = KnnLearner{svm.kernel, name == "d-nn" ? 1 : 5, {.balanced = true}};
  return {method, tag_of(ShapeIndexFeature{})};
}

}  // namespace dynsurf
