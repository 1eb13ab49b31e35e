#pragma once
/// @file
/// Medians and quantiles.

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// The middle value, the upper of two, or `otherwise` if there is none.
template <class T>
[[nodiscard]] T median(std::vector<T> values, T otherwise = {}) {
  if (values.empty()) return otherwise;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// The one of `values` below which lies the given `share` of their `weights`.
template <class Values, class Weights>
[[nodiscard]] double weighted_quantile(const Values& values, const Weights& weights, double share) {
  std::vector<std::pair<double, double>> sorted;
  double left = 0;
  for (decltype(values.size()) i = 0; i < values.size(); ++i) {
    left += share * sorted.emplace_back(values[i], weights[i]).second;
  }
  std::sort(sorted.begin(), sorted.end());
  for (const auto& [value, weight] : sorted) {
    left -= weight;
    if (left <= 0) return value;
  }
  return sorted.back().first;
}

}  // namespace dynsurf::detail
