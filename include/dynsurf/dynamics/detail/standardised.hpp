#pragma once
/// @file
/// Signals without their units, means and trends.

#include <dynsurf/core/error.hpp>
#include <dynsurf/dynamics/detail/trend.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// What `Scalar` can hold of a signal, whose variances are its squares.
struct Precision {
  double epsilon;
  double largest;
  double least;  ///< Of the strongest channel's deviation.

  template <Real Scalar>
  static constexpr Precision of() {
    constexpr bool single = std::same_as<Scalar, float>;
    return {std::numeric_limits<Scalar>::epsilon(), single ? 1e18 : 1e140, single ? 1e-18 : 1e-140};
  }
};

/// Each channel as `level` + t · `slope` + `deviation` · a channel of unit variance.
template <DenseMatrix Dense>
struct Standardised {
  using Column = Vector<typename Dense::Scalar>;

  Dense values;             ///< frames × channels, with zero for what is missing.
  Column level, deviation;  ///< A constant channel's deviation is 0.
  Column slope;             ///< Empty without a trend.
  bool gaps = false;

  /// `trend` unset fits one if the signal shows one. Messages speak of `noun` `which`.
  Standardised(Dense signal, const std::vector<Stretch>& trials, std::optional<bool> trend,
               const Precision& precision, Index which, const char* noun = "output")
      : values(std::move(signal)), level(values.cols()), deviation(values.cols()) {
    const Stretch longest = std::ranges::max(trials, {}, &Stretch::length);
    std::vector<std::pair<Index, Index>> missing;
    Column counts(values.cols());
    Index lines = 0;
    for (Index j = 0; j < values.cols(); ++j) {
      auto channel = values.col(j).array();
      const std::size_t known = missing.size();
      // Starting from a value makes a constant channel exactly zero.
      double first = channel(0);
      if (!(channel.square().sum() < precision.largest * precision.largest))
        first = fill_gaps(j, missing, precision, which, noun);
      counts(j) = static_cast<double>(values.rows()) - static_cast<double>(missing.size() - known);
      const double shift = (channel - first).sum() / counts(j);
      channel = (channel - first) - shift;
      level(j) = first + shift;
      for (std::size_t k = known; k < missing.size(); ++k) channel(missing[k].first) = 0;
      if (!trend && follows_line(channel.segment(longest.begin, longest.length))) ++lines;
    }
    gaps = !missing.empty();
    constexpr Index one_in = 8;  // Among many channels, a few follow a line by chance.
    if (trend.value_or(lines * one_in >= values.cols())) {
      slope.resize(values.cols());
      for (const auto& [t, j] : missing) values(t, j) = std::numeric_limits<double>::quiet_NaN();
      for (Index j = 0; j < values.cols(); ++j) {
        const Line line = remove_line(values.col(j).data(), trials);
        level(j) += line.level;
        slope(j) = line.slope;
      }
      for (const auto& [t, j] : missing) values(t, j) = 0;
    }
    for (Index j = 0; j < values.cols(); ++j) {
      double spread = values.col(j).norm();
      if (spread < precision.least) spread = values.col(j).stableNorm();
      spread /= std::sqrt(counts(j));
      const double reach =
          std::abs(level(j)) +
          (slope.size() > 0 ? std::abs(slope(j)) * static_cast<double>(longest.length) : 0);
      const bool varies = spread > precision.epsilon * reach && std::isnormal(spread);
      deviation(j) = varies ? spread : 0;
      values.col(j) *= varies ? 1 / spread : 0;
    }
    const double strongest = deviation.maxCoeff();
    require(strongest == 0 || strongest >= precision.least, "signal ", which, " varies by only ",
            strongest, ", whose square its scalar type cannot hold: the least is ",
            precision.least);
  }

 private:
  /// Lists the NaNs of channel j, and replaces them by its first other value, which it returns.
  double fill_gaps(Index j, std::vector<std::pair<Index, Index>>& missing,
                   const Precision& precision, Index which, const char* noun) {
    double* const begin = values.col(j).data();
    double* const end = begin + values.rows();
    const double* const found = std::find_if(begin, end, [](double v) { return !std::isnan(v); });
    require(found != end, "signal ", which, " has no value at all for ", noun, " ", j);
    const double first = *found;
    for (Index t = 0; t < values.rows(); ++t) {
      require(!(std::abs(begin[t]) > precision.largest), "signal ", which, " is ", begin[t],
              " at frame ", t, ", ", noun, " ", j, ", but must be finite and within ",
              precision.largest);
      if (!std::isnan(begin[t])) continue;
      missing.emplace_back(t, j);
      begin[t] = first;
    }
    return first;
  }
};

}  // namespace dynsurf::detail
