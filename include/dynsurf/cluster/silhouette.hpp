#pragma once
/// @file
/// Silhouette scores: how well a clustering fits.

#include <dynsurf/cluster/detail/dissimilarities.hpp>

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

namespace dynsurf {
namespace detail {

template <Real Scalar>
[[nodiscard]] Vector<double> silhouette_of(const DistanceTable<Scalar>& table,
                                           std::span<const Index> labels) {
  require(std::ssize(labels) == table.size(), "there are ", labels.size(), " labels for ",
          table.size(), " items");
  std::vector<double> sizes;
  for (Index i = 0; i < table.size(); ++i) {
    require(labels[i] >= 0 && labels[i] < table.size(), "the label of item ", i, " is ", labels[i],
            ": it must be between 0 and ", table.size() - 1);
    if (labels[i] >= std::ssize(sizes)) sizes.resize(labels[i] + 1);
    ++sizes[labels[i]];
  }
  Vector<double> scores = Vector<double>::Zero(table.size());
  // By symmetry, a strip of rows adds up whole runs of each column.
  const Index strip = std::clamp<Index>(chunk_count(table.size(), 8), 256, 2048);
  parallel_chunks(table.size(), strip, [&](Index begin, Index end) {
    Matrix<double> sums = Matrix<double>::Zero(end - begin, std::ssize(sizes));
    for (Index j = 0; j < table.size(); ++j) {
      const Eigen::Map<const Vector<Scalar>> distances(table.column(j) + begin, end - begin);
      sums.col(labels[j]) += distances.cwiseMin(table.cap()).template cast<double>();
    }
    for (Index i = begin; i < end; ++i) {
      const double size = sizes[labels[i]];
      if (size == 1 || size == static_cast<double>(table.size())) continue;
      const double own = sums(i - begin, labels[i]) / (size - 1);
      double other = std::numeric_limits<double>::infinity();
      for (Index c = 0; c < sums.cols(); ++c) {
        if (c != labels[i] && sizes[c] > 0) other = std::min(other, sums(i - begin, c) / sizes[c]);
      }
      if (other != own) scores[i] = (other - own) / std::max(other, own);
    }
  });
  return scores;
}

}  // namespace detail

/// Per item, (b − a) / max(a, b), from −1 to 1 (Rousseeuw 1987). Their mean rates the clustering.
///
/// a is the item's mean distance to the rest of its cluster, and b that to the nearest other
/// cluster. The score is 0 for an item alone in its cluster, or if there is no other cluster.
/// @throws InvalidInput unless there is a label from 0 to n − 1 per item, and `distances` is as
/// `Dissimilarities` says.
template <Dissimilarities M>
[[nodiscard]] Vector<double> silhouette(const M& distances, std::span<const Index> labels) {
  return detail::with_symmetric_view(distances, [&](const auto& view) {
    return detail::silhouette_of(detail::DistanceTable<detail::RealOf<M>>(view), labels);
  });
}

}  // namespace dynsurf
