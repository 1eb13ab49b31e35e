#pragma once
/// @file
/// Silhouette scores of items that may have weights.

#include <dynsurf/cluster/detail/dissimilarities.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace dynsurf::detail {

/// Mean distances are weighted by `weights`, unless it is empty.
template <Real Scalar, DenseMatrix Sums = Matrix<double>>
[[nodiscard]] Vector<double> silhouette_of(const DistanceTable<Scalar>& table,
                                           std::span<const Index> labels,
                                           std::span<const double> weights = {}) {
  const auto weight = [&](Index i) { return weights.empty() ? 1 : weights[i]; };
  require(std::ssize(labels) == table.size(), "there are ", labels.size(), " labels for ",
          table.size(), " items");
  std::vector<double> sizes;
  for (Index i = 0; i < table.size(); ++i) {
    require(labels[i] >= 0 && labels[i] < table.size(), "the label of item ", i, " is ", labels[i],
            ": it must be between 0 and ", table.size() - 1);
    if (labels[i] >= std::ssize(sizes)) sizes.resize(labels[i] + 1);
    sizes[labels[i]] += weight(i);
  }
  Vector<typename Sums::Scalar> scores;
  scores.setZero(table.size());
  // By symmetry, a strip of rows adds up whole runs of each column.
  const Index strip = std::clamp<Index>(chunk_count(table.size(), 8), 256, 2048);
  parallel_chunks(table.size(), strip, [&](Index begin, Index end) {
    Sums sums = Sums::Zero(end - begin, std::ssize(sizes));
    for (Index j = 0; j < table.size(); ++j) {
      const Eigen::Map<const Vector<Scalar>> distances(table.column(j) + begin, end - begin);
      sums.col(labels[j]) +=
          weight(j) * distances.cwiseMax(Scalar{0}).cwiseMin(table.cap()).template cast<double>();
    }
    for (Index i = begin; i < end; ++i) {
      const double rest = sizes[labels[i]] - weight(i);
      if (rest <= 0) continue;
      const double own = sums(i - begin, labels[i]) / rest;
      double other = std::numeric_limits<double>::infinity();
      for (Index c = 0; c < sums.cols(); ++c) {
        if (c != labels[i] && sizes[c] > 0) other = std::min(other, sums(i - begin, c) / sizes[c]);
      }
      if (other != own && std::isfinite(other)) scores[i] = (other - own) / std::max(other, own);
    }
  });
  return scores;
}

}  // namespace dynsurf::detail
