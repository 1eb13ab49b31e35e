#pragma once
/// @file
/// A method is one configuration of the classifier's parts.

#include <dynsurf/bag/soft_weighting.hpp>
#include <dynsurf/dynamics/detail/hybrid_options.hpp>
#include <dynsurf/dynamics/gain_distance.hpp>
#include <dynsurf/learn/histogram_distance.hpp>
#include <dynsurf/surface/detail/windows.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dynsurf {

/// A distance between two fitted systems.
template <class D>
concept SystemDistance = Distance<D, Lds<double>> && std::copy_constructible<D>;

/// What stands for a patch.
enum class Descriptor : std::uint8_t {
  bag,        ///< The histogram of codewords of its modes (Eq. 9).
  system,     ///< Its one LDS.
  amplitude,  ///< The logarithms of its outputs' deviations. No system is fitted.
};

/// Settings between which training chooses, by cross-validation.
template <SystemDistance D>
struct Variant {
  D distance{};            ///< Between systems.
  double pooling = 0.045;  ///< Radius over which descriptors are averaged, on a surface of area 1.
  Index differences = 0;   ///< For `Descriptor::amplitude`: also this many differences in time.
};

/// How patches are described and told apart. The defaults, with `default_method`'s variants, are
/// the default method.
template <SystemDistance D = GainDistance>
struct Method {
  std::string name = "default";             ///< For people to read.
  Descriptor descriptor = Descriptor::bag;  ///< What stands for a patch.
  /// The first is used, unless another validates clearly better.
  std::vector<Variant<D>> variants{};
  Index window = 48;  ///< About how many frames are described at a time.
  /// How systems are fitted. Training sets `keep_order`.
  HybridOptions hybrid{.modes = 3, .order = 2, .max_radius = 0.95, .gain_floor = 1e-6};
  /// How codewords are chosen. There are never more than systems.
  CodebookOptions codebook{.size = 64, .sample_size = 1500, .restarts = 2};
  SoftWeightingOptions weighting{};                      ///< N₀, α and β of Eq. 9.
  HistogramKernel kernel = HistogramKernel::chi_square;  ///< The distance between descriptors.
  Index neighbours = 0;                                  ///< k of a k-NN classifier; 0 for an SVM.
  bool per_region = false;  ///< One descriptor for each region, which must then be given.
  /// Judges amplitude against the capture's own level of motion, and takes a patch that shows only
  /// noise for the stillest class. See `Activity`. Training turns it off if no capture has two
  /// classes.
  bool adaptive = true;

  /// @throws InvalidInput if there is no variant, or a setting is out of range.
  void validate() const {
    const auto check = [](const char* setting, auto value, auto least, auto most) {
      require(value >= least && value <= most, "the method's ", setting, " is ", value,
              "; it must be between ", least, " and ", most);
    };
    check("number of variants", std::ssize(variants), 1, 1000);
    for (const Variant<D>& variant : variants) {
      check("pooling radius", variant.pooling, 0, 10);
      check("number of differences", variant.differences, 0, 4);
    }
    check("window", window, min_frames, 1'000'000);
    check("number of modes", hybrid.modes, 1, 64);
    check("order", hybrid.order, 1, 64);
    check("number of rounds", hybrid.rounds, 1, 1000);
    check("number of neighbours", neighbours, 0, 1000);
    detail::validate(hybrid);
  }
};

/// The default method: a bag of systems under the gain-aware distance.
///
/// Amplitude leads in its first variant, which tells skin from cloth. Dynamics lead in the others,
/// which tell materials apart and need more of the surface to do so.
[[nodiscard]] inline Method<> default_method() {
  return {.variants = {{.distance = {.martin_weight = 0.05}},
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
  if (name == "amplitude") {
    method.descriptor = Descriptor::amplitude;
    method.kernel = HistogramKernel::gaussian;
    method.variants[1].differences = method.variants[2].differences = 2;
  }
  if (name == "amplitude" || name == "default") return {method, tag_of(CurvatureFeature{})};

  method.variants = {{.distance = {.martin_weight = 1, .gain_weight = 0}, .pooling = 0}};
  method.hybrid.modes = name.starts_with("d-") || name == "sw-svm-1lds" ? 1 : 4;
  method.hybrid.order = 6;
  method.codebook = {
      .size = 8, .method = CodebookMethod::alternating, .sample_size = 2000, .restarts = 10};
  method.adaptive = false;
  if (name.starts_with("d-")) method.descriptor = Descriptor::system;
  if (name == "sw-svm-1lds") method.codebook.method = CodebookMethod::mds_k_means;
  if (name != "swtf-svm") method.weighting.beta = 0;
  if (name == "d-nn") method.neighbours = 1;
  if (name == "sw-5nn") method.neighbours = 5;
  return {method, tag_of(ShapeIndexFeature{})};
}

}  // namespace dynsurf
