#pragma once
/// @file
/// From a signal's outputs, in any units, to a few channels of unit size without gaps.

#include <dynsurf/core/detail/quantiles.hpp>
#include <dynsurf/core/parallel.hpp>
#include <dynsurf/core/random.hpp>
#include <dynsurf/learn/detail/products.hpp>
#include <dynsurf/series/description.hpp>
#include <dynsurf/series/detail/gaps.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A signal as channels. Frames that are all NaN at either end are cut off.
struct Channels {
  Matrix<float> values;  // Frames × channels, with gaps bridged.
  /// (Frames + 1) × channels: how much is missing before each frame. Empty if nothing is.
  Matrix<double> missing;
  Index first = 0;  // The signal's frame with which they start.
};

/// The mean and variance of the values that are not NaN, or NaN if there are none.
template <Real Scalar>
[[nodiscard]] std::pair<double, double> moments(const Scalar* values, Index count) {
  const Scalar* const end = values + count;
  values = std::find_if(values, end, [](Scalar x) { return !std::isnan(x); });
  const double origin = values != end ? *values : 0;
  double sum = 0;
  double squares = 0;
  double known = 0;
  for (; values != end; ++values) {
    if (std::isnan(*values)) continue;
    sum += *values - origin;
    squares += (*values - origin) * (*values - origin);
    ++known;
  }
  const double shift = sum / known;
  return {origin + shift, std::max(squares / known - shift * shift, 0.0)};
}

/// The frames [begin, end) of a signal, less those at either end that are all NaN.
[[nodiscard]] inline std::pair<Index, Index> known_frames(const Matrix<double>& signal) {
  const auto is_known = [&](Index t) {
    for (Index k = 0; k < signal.cols(); ++k) {
      if (!std::isnan(signal(t, k))) return true;
    }
    return false;
  };
  Index begin = 0;
  Index end = signal.rows();
  while (end > 1 && !is_known(end - 1)) --end;
  while (begin + 1 < end && !is_known(begin)) ++begin;
  return {begin, end};
}

/// Standardises the outputs that vary and, if they are many, projects them.
struct ChannelMap {
  Index outputs = 0;
  std::vector<Index> varying;  // The outputs that are used.
  std::vector<double> centre;  // Of each of those.
  std::vector<double> unit;
  Matrix<float> components;  // Varying × channels; empty if each is a channel.

  [[nodiscard]] Index channels() const {
    return components.size() > 0 ? components.cols() : std::ssize(varying);
  }

  void validate() const {
    require(!varying.empty() && centre.size() == varying.size() && unit.size() == varying.size() &&
                (components.size() == 0 || components.rows() == std::ssize(varying)),
            "the channels' scales do not fit their number");
    for (std::size_t k = 0; k < varying.size(); ++k) {
      require(varying[k] >= 0 && varying[k] < outputs && unit[k] > 0, "channel ", k,
              " has the output ", varying[k], " and the unit ", unit[k]);
    }
  }

  template <std::same_as<double> Scalar>
  [[nodiscard]] Channels operator()(const Matrix<Scalar>& signal) const {
    const auto [begin, end] = known_frames(signal);
    Channels result{{}, {}, begin};
    const Index frames = end - begin;
    result.values.resize(frames, std::ssize(varying));
    for (Index c = 0; c < result.values.cols(); ++c) {
      const double scale = 1 / unit[c];
      bool gaps = false;
      for (Index t = 0; t < frames; ++t) {
        const double value = (signal(result.first + t, varying[c]) - centre[c]) * scale;
        result.values(t, c) = static_cast<float>(std::clamp(value, -farthest, farthest));
        gaps |= std::isnan(value);
      }
      if (!gaps) continue;
      count_missing(c, result);
      bridge_gaps<float>({&result.values(0, c), static_cast<std::size_t>(frames)});
    }
    if (components.size() > 0) result.values = product(result.values, components);
    return result;
  }

 private:
  static constexpr double farthest = 1e7;  // Units from the centre; `float` holds the square.

  /// A component lacks the share of the outputs that are missing.
  void count_missing(Index column, Channels& signal) const {
    const Index frames = signal.values.rows();
    if (signal.missing.size() == 0) signal.missing = zeros<double>(frames + 1, channels());
    const bool mixed = components.size() > 0;
    const double weight = mixed ? 1 / static_cast<double>(varying.size()) : 1;
    for (Index c = mixed ? 0 : column; c < (mixed ? channels() : column + 1); ++c) {
      double sum = 0;
      for (Index t = 0; t < frames; ++t) {
        signal.missing(t + 1, c) += sum += std::isnan(signal.values(t, column)) ? weight : 0;
      }
    }
  }
};

/// The first `count` principal directions of the rows of `frames`, by subspace iteration, each
/// scaled so that the frames have unit variance along it. Those without variance are left out.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> principal_directions(const Matrix<Scalar>& frames, Index count,
                                                  Random& random) {
  constexpr int rounds = 4;
  constexpr Scalar rounding = 1e-5F;  // Of the largest variance.
  const Index rows = frames.cols();
  Matrix<Scalar> basis = random.normal<Scalar>(rows, count);
  const auto overlap = [&](Index j, Index k) {
    return scalar_product(&basis(0, j), &basis(0, k), rows);
  };
  for (int round = 0; round < rounds; ++round) {
    basis = inner_products(frames, product(frames, basis));
    const Scalar first = std::sqrt(overlap(0, 0));
    for (Index k = 0; k < count; ++k) {
      for (Index j = 0; j < k; ++j) add_scaled(&basis(0, k), -overlap(j, k), &basis(0, j), rows);
      const Scalar length = std::sqrt(overlap(k, k));
      for (Index i = 0; i < rows; ++i) basis(i, k) *= length > rounding * first ? 1 / length : 0;
    }
  }
  const Matrix<Scalar> along = product(frames, basis);
  std::vector<Scalar> kept;
  for (Index k = 0; k < count; ++k) {
    const Scalar size = std::sqrt(scalar_product(&along(0, k), &along(0, k), along.rows()) /
                                  static_cast<Scalar>(along.rows()));
    for (Index i = 0; size > 0 && i < basis.rows(); ++i) kept.push_back(basis(i, k) / size);
  }
  basis.resize(basis.rows(), std::ssize(kept) / basis.rows());
  std::ranges::copy(kept, basis.data());
  return basis;
}

/// Learns the map of `signals`. Centres and units are medians over signals, so that a few wild ones
/// do not move them. More than `most` varying outputs give way to `components` principal ones.
/// @throws InvalidInput if no output varies.
template <class = void>
[[nodiscard]] ChannelMap fit_channels(const SignalSet& signals, Index most, Index components,
                                      std::uint64_t seed) {
  Matrix<double> means(signals.size(), signals.outputs());
  Matrix<double> variances(signals.size(), signals.outputs());
  parallel_chunks(signals.size(), 8, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Matrix<double> signal = signals[i];
      for (Index k = 0; k < signal.cols(); ++k) {
        std::tie(means(i, k), variances(i, k)) = moments(&signal(0, k), signal.rows());
      }
    }
  });
  // Variation below this share of an output's level is rounding.
  constexpr double rounding = 8 * std::numeric_limits<double>::epsilon();
  ChannelMap map{signals.outputs(), {}, {}, {}, {}};
  std::vector<double> pooled;
  for (Index k = 0; k < signals.outputs(); ++k) {
    std::vector<double> values;
    for (Index i = 0; i < signals.size(); ++i) {
      if (!std::isnan(means(i, k))) values.push_back(means(i, k));
    }
    const double centre = median(values);
    values.clear();
    for (Index i = 0; i < signals.size(); ++i) {
      const double spread =
          std::sqrt(variances(i, k) + (means(i, k) - centre) * (means(i, k) - centre));
      if (spread > rounding * std::abs(centre)) values.push_back(spread);
    }
    if (values.empty()) continue;
    map.varying.push_back(k);
    map.centre.push_back(centre);
    map.unit.push_back(median(values));
    pooled.push_back(std::sqrt(scalar_product(values.data(), values.data(), std::ssize(values)) /
                               static_cast<double>(signals.size())));
  }
  require(!map.varying.empty(), "every output is the same constant in all ", signals.size(),
          " signals");
  if (map.channels() <= most) return map;
  // Among many outputs a wild value spoils only its own, and the usual scaling projects better.
  map.unit = std::move(pooled);

  constexpr Index sample_frames = 2048;
  Random random(seed);
  const std::vector<Index> some = random.sample(signals.size(), sample_frames / 8);
  const Index each = sample_frames / std::ssize(some);
  Matrix<float> frames(each * std::ssize(some), map.channels());
  parallel_for(std::ssize(some), [&](Index i) {
    const Matrix<float> values = map(signals[some[i]]).values;
    for (Index c = 0; c < values.cols(); ++c) {
      for (Index j = 0; j < each; ++j)
        frames(i * each + j, c) = values((2 * j + 1) * values.rows() / (2 * each), c);
    }
  });
  for (Index c = 0; c < frames.cols(); ++c) {
    const auto mean = static_cast<float>(moments(&frames(0, c), frames.rows()).first);
    for (Index t = 0; t < frames.rows(); ++t) frames(t, c) -= mean;
  }
  map.components = principal_directions(frames, std::min(components, map.channels()), random);
  return map;
}

}  // namespace dynsurf::detail
