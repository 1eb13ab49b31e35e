#pragma once
/// @file
/// A trained classifier of patches, as plain data.

#include <dynsurf/dynamics/gain_distance.hpp>
#include <dynsurf/learn/calibration.hpp>
#include <dynsurf/learn/knn.hpp>
#include <dynsurf/learn/svm.hpp>
#include <dynsurf/series/bag_of_systems.hpp>
#include <dynsurf/surface/activity.hpp>
#include <dynsurf/surface/looseness.hpp>

#include <cmath>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace dynsurf {

/// A distance between two fitted systems.
template <class D>
concept SystemDistance = Distance<D, Lds<double>> && std::copy_constructible<D>;

/// The frames in a window: about two seconds.
inline constexpr Index default_window = 48;

/// The radius over which patches are pooled, on a body of area 1: about one patch's width.
inline constexpr double default_pooling = 0.045;

/// How the default method fits a patch: 40 frames cannot carry larger systems.
inline constexpr HybridOptions patch_hybrid{.modes = 3,
                                            .order = 2,
                                            .max_radius = 0.95,
                                            .gain_floor = least_amplitude,
                                            .method = FitMethod::principal_components};

namespace detail {

template <class Value, class Bound>
void require_setting(const char* setting, Value value, Bound least, Bound most) {
  require(value >= least && value <= most, "the method's ", setting, " is ", value,
          "; it must be between ", least, " and ", most);
}

inline void validate_for_patches(const HybridOptions& hybrid) {
  require_setting("number of modes", hybrid.modes, 1, 64);
  require_setting("order", hybrid.order, 1, 64);
  require_setting("number of rounds", hybrid.rounds, 1, 1000);
  validate(hybrid);
}

/// The options with which a variant of descriptions or describers fits its systems, or null.
template <class Parts>
[[nodiscard]] auto* hybrid_of(Parts& parts) {
  using Options = std::conditional_t<std::is_const_v<Parts>, const HybridOptions, HybridOptions>;
  return std::visit(
      [](auto& part) -> Options* {
        if constexpr (requires { part.source; }) {
          return &part.source.hybrid;
        } else {
          return nullptr;
        }
      },
      parts);
}

}  // namespace detail

/// What a model keeps of its `Method`, beside its parts. The members are as there.
struct MethodSettings {
  std::string name;            ///< For people to read.
  Index window = 0;            ///< About how many frames are described at a time.
  double pooling = 0;          ///< That of the variant that training chose.
  bool per_region = false;     ///< One row of features for each region.
  bool adaptive = false;       ///< Amplitude is judged against the capture's own level.
  ActivityOptions activity{};  ///< How.
  /// If set, the classifier reads the patches' looseness, and the description only tells of them.
  std::optional<LoosenessOptions> looseness{};

  /// @throws InvalidInput if a setting is out of range.
  void validate() const {
    detail::require_setting<Index, Index>("window", window, min_frames, 1'000'000);
    detail::require_setting("pooling radius", pooling, 0, 10);
    activity.validate();
    if (looseness) looseness->validate();
  }
};

/// Bags of the patches' modes, and what was typical of them in training.
template <SystemDistance D>
struct PatchBags : SystemBags<HybridModes, D, SoftWeighting> {
  RowMatrix<float> class_histograms{};  ///< Classes × codewords: the mean of each.
  double usual_novelty = 0;             ///< 19 in 20 training patches are less novel.
};

/// What a `PatchDescription` learns.
template <SystemDistance D>
using PatchDescriber = std::variant<Amplitudes, SystemDistances<D>, PatchBags<D>>;

/// What a `PatchLearner` learns.
using PatchClassifier = std::variant<SvmClassifier, KnnClassifier>;

/// What `train` learns from captures and `classify` applies. io/model_file.hpp saves and loads it.
template <SystemDistance D = GainDistance, Classifier C = PatchClassifier>
struct Model {
  std::vector<std::string> classes;  ///< Their names.
  MethodSettings method;             ///< How patches are pooled and adapted.
  FeatureTag feature;                ///< What its signals measure.
  Index outputs = 0;                 ///< Of those signals.
  Index patches = 0;                 ///< `SignalOptions::patches` in training.
  double fps = 0;                    ///< The frame rate of its systems.
  MotionLevel motion;                ///< Its mean in training.

  PatchDescriber<D> describer;  ///< From a patch's signal to features.
  C classifier;                 ///< From features to scores.
  Calibration calibration{};    ///< From scores to probabilities.

  Eigen::RowVectorXd still_scores{};  ///< The class scores of the stillest training patches.
  /// Balanced, over the patches that were held out of training; none if no two classes could be.
  std::optional<double> validation_accuracy{};
  /// The classes that lay in too small an area to be held out. That accuracy leaves them out.
  std::vector<int> unvalidated_classes{};

  bool as_given = false;  ///< `SignalOptions::as_given` in training.

  /// How a capture must be measured for it.
  [[nodiscard]] SignalOptions signal_options() const {
    return {.patches = patches, .as_given = as_given};
  }

  /// Its bags of systems, or null if it describes patches otherwise.
  [[nodiscard]] const PatchBags<D>* bags() const { return std::get_if<PatchBags<D>>(&describer); }

  /// How it fits systems or, if it has none, how the default method would.
  [[nodiscard]] HybridOptions hybrid() const {
    const HybridOptions* const own = detail::hybrid_of(describer);
    return own != nullptr ? *own : patch_hybrid;
  }

  /// Checks that the parts fit each other, as after reading them from a file.
  /// @throws InvalidInput if not.
  void validate() const {
    const Index count = std::ssize(classes);
    require(count >= 2 && count <= max_classes, "there are ", count, " classes");
    method.validate();
    detail::validate_for_patches(hybrid());
    require(outputs >= 1 && patches >= 1 && fps > 0, "the outputs, patches and frame rate are ",
            outputs, ", ", patches, " and ", fps, "; they must be positive");
    require(std::abs(motion.level) < 50 && std::abs(motion.gesture) < 50,
            "the level and gesture are ", motion.level, " and ", motion.gesture);
    require(calibration.scale > 0, "the calibration is ", calibration.scale);
    require(still_scores.size() == count, "there are ", still_scores.size(), " still scores");
    for (const int label : unvalidated_classes)
      require(label >= 0 && label < count, "there is no class ", label);
    const Index width = std::visit([&](const auto& own) { return checked_width(own); }, describer);
    require(!method.looseness || feature.name == CurvatureFeature::name,
            "looseness needs the feature '", CurvatureFeature::name, "'");
    Features blank(1, method.looseness ? method.looseness->feature_count() : width);
    std::fill_n(blank.data(), blank.size(), 0.0F);
    const Index scored = class_scores(classifier, blank).cols();
    require(scored == count, "the classifier has ", scored, " classes, not ", count);
  }

 private:
  void validate_systems(const std::vector<Lds<double>>& systems) const {
    require(!systems.empty(), "there is no codeword");
    for (const Lds<double>& word : systems) {
      word.validate();
      require(word.outputs() == outputs, "a codeword has ", word.outputs(), " outputs, not ",
              outputs);
    }
  }

  /// Each checks a describer, and gives its number of features.
  [[nodiscard]] Index checked_width(const PatchBags<D>& own) const {
    const Index words = std::ssize(own.codebook.words);
    validate_systems(own.codebook.words);
    require(
        own.class_histograms.cols() == words && own.class_histograms.rows() == std::ssize(classes),
        "the histograms do not fit the ", words, " codewords");
    require(own.usual_novelty > 0 && own.codebook.max_distance >= 0,
            "the codebook's distances are negative");
    return words;
  }
  [[nodiscard]] Index checked_width(const SystemDistances<D>& own) const {
    validate_systems(own.references);
    return std::ssize(own.references);
  }
  [[nodiscard]] Index checked_width(const Amplitudes& own) const {
    detail::require_setting("number of differences", own.differences, 0, 4);
    detail::require_setting("number of outputs", outputs, 1, 1'000'000);
    return outputs * (own.differences + 1);
  }
};

}  // namespace dynsurf
