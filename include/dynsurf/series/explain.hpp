#pragma once
/// @file
/// Which stretches of a signal, and which codewords, speak for a class.

#include <dynsurf/dynamics/hybrid_lds.hpp>
#include <dynsurf/dynamics/poles.hpp>
#include <dynsurf/series/classifier.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// One word of a model's codebooks.
struct Codeword {
  /// Of standardised and filtered channels. A step of it is `dilation` frames.
  Lds<double> system;
  Index dilation = 1;  ///< Frames from one sample of its windows to the next.
  Index frames = 0;    ///< How many such a window covers.
  /// The signal's output behind each of the system's. Empty if those are principal components.
  std::vector<Index> outputs;
  /// Those of `system`, strongest first, but with frequencies in cycles per frame of the signal.
  std::vector<NaturalMode> modes;
  double evidence = 0;  ///< In an `Explanation`: what it adds to the class's lead.
};

/// Word `word` of codebook `codebook`.
/// @throws InvalidInput if there is none such.
template <class D, Weighting W>
[[nodiscard]] Codeword codeword(const WindowCodebooks<D, W>& describer, Index codebook,
                                Index word) {
  require(codebook >= 0 && codebook < std::ssize(describer.codebooks) && word >= 0 &&
              word < std::ssize(describer.codebooks[codebook].codebook.words),
          "there is no word ", word, " in a codebook ", codebook);
  const auto& [sampling, distance, words] = describer.codebooks[codebook];
  Codeword found{
      detail::as<Lds<double>>(words.words[word]), sampling.dilation, sampling.span(), {}, {}};
  for (const Index c : sampling.channels) {
    if (describer.channels.components.size() == 0)
      found.outputs.push_back(describer.channels.varying[c]);
  }
  found.modes = modes(found.system);
  for (NaturalMode& mode : found.modes) mode.frequency /= static_cast<double>(sampling.dilation);
  return found;
}

/// Options of `explain`.
struct ExplainOptions {
  int label = -1;        ///< The class to explain; by default the one that wins.
  Index codewords = 10;  ///< The most that are returned.
};

/// What in a signal speaks for a class. Only what the signal shows counts, not what it lacks.
struct Explanation {
  int label = 0;  ///< The class.
  /// Per frame, what its windows add to the lead of the class over the mean of the others.
  Vector<double> relevance;
  /// Where that is above half its peak, the weightiest first. Their `mode` is the class.
  std::vector<Interval> stretches;
  std::vector<Codeword> codewords;  ///< Those that add most, in that order.
};

namespace detail {

/// The runs in which `relevance` is above half its positive peak, by descending sum.
[[nodiscard]] inline std::vector<Interval> peak_stretches(std::span<const double> relevance,
                                                          int label) {
  const double bar = std::max(*std::max_element(relevance.begin(), relevance.end()), 0.0) / 2;
  std::vector<Interval> runs;
  for (Index t = 0; t < std::ssize(relevance); ++t) {
    if (relevance[t] <= bar) continue;
    if (runs.empty() || runs.back().end < t) runs.push_back({label, t, t});
    ++runs.back().end;
  }
  std::ranges::stable_sort(runs, {}, [&](const Interval& run) {
    return -std::reduce(relevance.begin() + run.begin, relevance.begin() + run.end);
  });
  return runs;
}

}  // namespace detail

/// Explains a class of `signal`. A linear score is a sum over features, so each codeword's part in
/// it is exact; it is spread over the windows that are nearest to the word, and its best match.
/// @throws InvalidInput as `classify` does, or if there is no such class.
template <class D, Signal Source>
[[nodiscard]] Explanation explain(
    const SeriesModel<WindowCodebooks<D, ShareAndMatch>, LinearClassifier>& model,
    const Source& signal, const ExplainOptions& options = {}) {
  const std::span one(&signal, 1);
  const SignalSet signals(one);
  const LinearClassifier& linear = model.classifier;
  const int label = options.label < 0 ? classify(model, signals).classes[0] : options.label;
  require(label < model.classes && linear.counts[label] > 0, "the model has no class ", label);
  const auto rivals = static_cast<double>(
      std::ranges::count_if(linear.counts, [](Index count) { return count > 0; }) - 1);
  const auto lead = [&](Index feature, double excess) {
    double all = 0;
    for (Index k = 0; k < model.classes; ++k) all += linear.weights(feature, k);
    return std::max(excess, 0.0) * (linear.weights(feature, label) * (rivals + 1) - all) / rivals;
  };

  std::vector<double> relevance(signal.rows() + 1);  // First as its differences.
  std::vector<std::pair<double, Index>> evidence;    // Negated, and the word among all.
  detail::WindowMeter(model.describer, signals)
      .measure(signals[0], [&](const detail::MeasuredWindows& found) {
        const auto spread = [&](Index item, double amount) {
          const auto [begin, end] =
              found.windows.frames(found.observed.empty() ? item : found.observed[item]);
          relevance[found.first_frame + begin] += amount / static_cast<double>(end - begin);
          relevance[found.first_frame + end] -= amount / static_cast<double>(end - begin);
        };
        const Index words = found.bag.words();
        const Vector<float> features = model.describer.weighting(found.bag);
        const std::vector<int> nearest = found.bag.nearest_words();
        for (int k = 0; k < words; ++k) {
          const Index first = 2 * words * found.codebook + k;
          const double by_share = lead(first, features[k] - linear.mean[first]);
          const double by_match =
              -lead(first + words, linear.mean[first + words] - features[words + k]);
          evidence.emplace_back(-by_share - by_match, evidence.size());
          const float* const distances = found.bag.padded.data() + k * found.bag.padded.rows();
          spread(std::min_element(distances, distances + found.bag.items) - distances, by_match);
          const auto members = static_cast<double>(std::ranges::count(nearest, k));
          for (Index item = 0; item < found.bag.items; ++item) {
            if (nearest[item] == k) spread(item, by_share / members);
          }
        }
      });

  Explanation result{label, Vector<double>(signal.rows()), {}, {}};
  std::partial_sum(relevance.begin(), relevance.end() - 1, result.relevance.data());
  result.stretches = detail::peak_stretches({result.relevance.data(), relevance.size() - 1}, label);
  std::sort(evidence.begin(), evidence.end());
  const Index words = std::ssize(evidence) / std::ssize(model.describer.codebooks);
  for (const auto& [negated, word] : evidence) {
    if (negated >= 0 || std::ssize(result.codewords) >= options.codewords) break;
    result.codewords.emplace_back(codeword(model.describer, word / words, word % words)).evidence =
        -negated;
  }
  return result;
}

}  // namespace dynsurf
