#pragma once
/// @file
/// A trained classifier, as plain data.

#include <dynsurf/learn/calibration.hpp>
#include <dynsurf/learn/svm.hpp>
#include <dynsurf/surface/detail/activity.hpp>
#include <dynsurf/surface/method.hpp>

#include <cmath>
#include <string>
#include <vector>

namespace dynsurf {

/// What `train` learns and `classify` applies. io/model_file.hpp saves and loads it.
template <SystemDistance D = GainDistance>
struct Model {
  std::vector<std::string> classes;  ///< Their names.
  Method<D> method;                  ///< With only the variant that was chosen.
  FeatureTag feature;                ///< What its signals measure.
  Index outputs = 0;                 ///< Of those signals.
  Index patches = 0;                 ///< `SignalOptions::patches` in training.
  double fps = 0;                    ///< The frame rate of its systems.
  Liveliness liveliness;             ///< Its mean in training.

  /// The codewords; under `Descriptor::system`, the reference patches' systems.
  Codebook<Lds<double>> codebook;
  /// Under the other descriptors, those of the reference patches: a row each.
  RowMatrix<float> references;
  KernelMachine machine;               ///< For an SVM: the references are its support vectors.
  std::vector<int> reference_classes;  ///< For k-NN: the class of each reference.
  Calibration calibration;             ///< From scores to probabilities.

  Eigen::RowVectorXd still_scores;    ///< The class scores of the stillest training patches.
  RowMatrix<float> class_histograms;  ///< For a bag: classes × codewords, the mean of each.
  double usual_novelty = 0;           ///< For a bag: 19 in 20 training patches are less novel.
  double validation_accuracy = 0;     ///< Balanced, over patches held out of training.

  /// The settings that training chose.
  [[nodiscard]] const Variant<D>& variant() const { return method.variants.at(0); }

  /// Checks that the parts fit each other, as after reading them from a file.
  /// @throws InvalidInput if not.
  void validate() const {
    const Index count = std::ssize(classes);
    require(count >= 2 && count <= max_classes, "there are ", count, " classes");
    require(method.variants.size() == 1, "there are ", method.variants.size(), " variants, not 1");
    method.validate();
    require(outputs >= 1 && patches >= 1 && fps > 0, "the outputs, patches and frame rate are ",
            outputs, ", ", patches, " and ", fps, "; they must be positive");
    require(std::abs(liveliness.level) < 50 && std::abs(liveliness.gesture) < 50,
            "the level and gesture are ", liveliness.level, " and ", liveliness.gesture);
    require(calibration.scale > 0, "the calibration is ", calibration.scale);
    require(still_scores.size() == count, "there are ", still_scores.size(), " still scores");
    validate_descriptors();
    const Index reference_count =
        method.descriptor == Descriptor::system ? std::ssize(codebook.words) : references.rows();
    if (method.neighbours == 0) {
      check_machine(machine, reference_count);
      require(std::ssize(machine.counts) == count, "the SVM has ", machine.counts.size(),
              " classes");
    } else {
      require(detail::class_count(reference_classes, reference_count) == count,
              "the references do not have ", count, " classes");
    }
  }

 private:
  void validate_descriptors() const {
    const Index words = std::ssize(codebook.words);
    for (const Lds<double>& word : codebook.words) {
      word.validate();
      require(word.outputs() == outputs, "a codeword has ", word.outputs(), " outputs, not ",
              outputs);
    }
    if (method.descriptor == Descriptor::amplitude) {
      require(references.cols() / (variant().differences + 1) == outputs, "the references have ",
              references.cols(), " amplitudes for ", outputs, " outputs");
    } else if (method.descriptor == Descriptor::bag) {
      require(words > 0 && references.cols() == words && class_histograms.cols() == words &&
                  class_histograms.rows() == std::ssize(classes),
              "the histograms do not fit the ", words, " codewords");
      require(usual_novelty > 0 && codebook.max_distance >= 0,
              "the codebook's distances are negative");
    }
  }
};

}  // namespace dynsurf
