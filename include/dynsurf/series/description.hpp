#pragma once
/// @file
/// What a description is: anything that learns to turn signals into rows of features.

#include <dynsurf/dynamics/lds.hpp>
#include <dynsurf/learn/learner.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf {

/// A view of signals of any type, each frames × outputs, in which NaN marks a gap.
class SignalSet {
 public:
  /// The largest magnitude in a signal. Squares of it can still be added up.
  static constexpr double largest = 1e140;

  /// `signals` must outlive it.
  /// @throws InvalidInput if one has under 2 frames, or other outputs than the first.
  template <Signals Range>
  SignalSet(const Range& signals)  // NOLINT(google-explicit-constructor): it is a view.
      : read_([&signals](Index i) -> Matrix<double> {
          return std::ranges::begin(signals)[i].template cast<double>();
        }) {
    for (const auto& signal : signals) add_shape(signal.rows(), signal.cols());
  }

  [[nodiscard]] Index size() const { return std::ssize(frames_); }  ///< How many signals.
  [[nodiscard]] Index outputs() const { return outputs_; }          ///< Of each.
  [[nodiscard]] Index frames(Index i) const { return frames_[i]; }  ///< Of signal `i`.

  /// A copy of signal `i`. It may be called from several threads.
  /// @throws InvalidInput if a value is infinite or too large, or all are NaN.
  [[nodiscard]] Matrix<double> operator[](Index i) const {
    Matrix<double> signal = read_(numbers_[i]);
    const double* const begin = signal.data();
    const double* const end = begin + signal.size();
    const double* const bad =
        std::find_if(begin, end, [](double x) { return std::abs(x) > largest; });
    if (bad != end) {
      fail("signal ", numbers_[i], " is ", *bad, " at frame ", (bad - begin) % signal.rows(),
           ", output ", (bad - begin) / signal.rows(), ": it must be within ", largest,
           ", or NaN for a gap");
    }
    require(!std::all_of(begin, end, [](double x) { return std::isnan(x); }), "signal ",
            numbers_[i], " is NaN throughout");
    return signal;
  }

  /// The signals at `positions`. In messages they keep their numbers.
  [[nodiscard]] SignalSet subset(std::span<const Index> positions) const {
    SignalSet some(read_, outputs_);
    for (const Index i : positions) {
      some.numbers_.push_back(numbers_[i]);
      some.frames_.push_back(frames_[i]);
    }
    return some;
  }

 private:
  SignalSet(std::function<Matrix<double>(Index)> read, Index outputs)
      : read_(std::move(read)), outputs_(outputs) {}

  void add_shape(Index frames, Index outputs) {
    require(frames >= 2 && outputs >= 1, "signal ", size(), " has ", frames, " frames of ", outputs,
            " outputs, but needs at least 2 frames of 1: a signal has a row for each frame");
    if (size() == 0) outputs_ = outputs;
    require(outputs == outputs_, "signal ", size(), " has ", outputs, " outputs, but signal 0 has ",
            outputs_, ": a signal has a row for each frame");
    numbers_.push_back(size());
    frames_.push_back(frames);
  }

  std::function<Matrix<double>(Index)> read_;
  Index outputs_ = 0;
  std::vector<Index> numbers_;
  std::vector<Index> frames_;
};

/// `describe(signals)` gives a row of features for each signal.
template <class T>
concept Describer = requires(const T& describer, const SignalSet& signals) {
  { describer.describe(signals) } -> std::convertible_to<Features>;
};

/// `fit(signals, distance, context)` learns a `Describer` from unlabelled signals, comparing
/// systems by a distance `D`. Models: `WindowBags`, `BagOfSystems`, `SingleSystem`, `Amplitudes`.
template <class T, class D>
concept Description = requires(const T& description, const SignalSet& signals, const D& distance,
                               const TrainingContext& context) {
  { description.fit(signals, distance, context) } -> Describer;
};

/// What a description learns.
template <class T, class D>
  requires Description<T, D>
using DescriberOf = decltype(std::declval<const T&>().fit(std::declval<const SignalSet&>(),
                                                          std::declval<const D&>(), {}));

namespace detail {

/// Calls `use(first, features)` on batches of signals that are short enough to be cancelled.
template <Describer T, class Use>
void describe_in_batches(const T& describer, const SignalSet& signals, const Progress& progress,
                         const Use& use) {
  constexpr Index most_signals = 512;
  constexpr Index fewest_signals = 32;  // Enough for all threads.
  constexpr Index enough_values = Index{1} << 23U;
  ProgressCounter counter(progress, "describing signals", signals.size());
  for (Index next = 0; next < signals.size();) {
    std::vector<Index> batch;
    for (Index values = 0; next < signals.size() && std::ssize(batch) < most_signals &&
                           (values < enough_values || std::ssize(batch) < fewest_signals);) {
      values += signals.frames(next) * signals.outputs();
      batch.push_back(next++);
    }
    Features features = describer.describe(signals.subset(batch));
    require(features.rows() == std::ssize(batch), "the description gave ", features.rows(),
            " rows of features for ", batch.size(), " signals");
    use(batch[0], std::move(features));
    counter.advance(std::ssize(batch));
  }
}

}  // namespace detail

/// The features of `signals`, a row each: for a learner, or to cluster.
/// @throws InvalidInput if a signal is not valid, or not of the kind that `describer` learnt from.
template <Describer T>
[[nodiscard]] Features describe(const T& describer, const SignalSet& signals,
                                const Progress& progress = {}) {
  Features all;
  detail::describe_in_batches(describer, signals, progress, [&](Index first, Features some) {
    if (some.rows() == signals.size()) return all.swap(some);
    if (first == 0) all.resize(signals.size(), some.cols());
    require(some.cols() == all.cols(), "the number of features varies from signal to signal");
    std::copy_n(some.data(), some.size(), all.data() + first * all.cols());
  });
  return all;
}

}  // namespace dynsurf
