#pragma once
/// @file
/// Precomputed distance matrices, and what is asked of them.

#include <dynsurf/cluster/pairwise.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

namespace dynsurf {

/// An Eigen matrix of distances between n items: n × n, symmetric up to rounding, without negative
/// or NaN entries, and zero on the diagonal. +∞ counts as twice the largest finite entry.
///
/// Matrices and maps of `float` or `double`, in either storage order, are read in place.
template <class M>
concept Dissimilarities = DenseMatrix<M> && std::is_arithmetic_v<typename M::Scalar>;

namespace detail {

/// What the entries of `M` are computed in.
template <DenseMatrix M>
using RealOf = std::conditional_t<std::same_as<typename M::Scalar, float>, float, double>;

template <Real Scalar>
using MatrixView = Eigen::Ref<const Matrix<Scalar>>;

/// Calls `use` on a symmetric matrix as a `MatrixView`, without a copy if it is in memory.
template <Dissimilarities M, class Use>
auto with_symmetric_view(const M& matrix, const Use& use) {
  require(matrix.rows() == matrix.cols(), "a distance matrix must be square, but this one is ",
          matrix.rows(), " by ", matrix.cols());
  using Scalar = RealOf<M>;
  if constexpr (M::IsRowMajor) {
    return use(MatrixView<Scalar>(matrix.matrix().transpose().template cast<Scalar>()));
  } else {
    return use(MatrixView<Scalar>(matrix.matrix().template cast<Scalar>()));
  }
}

/// The largest finite value, or 0.
template <Real Scalar>
[[nodiscard]] Scalar largest_finite(const Scalar* values, Index count) {
  if (count == 0) return 0;
  Scalar largest = Eigen::Map<const Vector<Scalar>>(values, count).maxCoeff();
  if (std::isfinite(largest)) return largest;
  largest = 0;
  for (Index i = 0; i < count; ++i) {
    if (std::isfinite(values[i])) largest = std::max(largest, values[i]);
  }
  return largest;
}

/// The largest finite entry of a matrix that is known to be symmetric.
template <Real Scalar>
[[nodiscard]] Scalar largest_distance(const Matrix<Scalar>& distances) {
  Vector<Scalar> largest(distances.cols());
  parallel_chunks(distances.cols(), 256, [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) largest[j] = largest_finite(&distances(0, j), j);
  });
  return largest_finite(largest.data(), largest.size());
}

/// What stands for +∞ among `count` items: above every finite distance, yet safe to add up.
template <Real Scalar>
[[nodiscard]] Scalar distance_cap(Scalar largest, Index count) {
  const Scalar limit = std::numeric_limits<Scalar>::max() / static_cast<Scalar>(4 * count + 4);
  return largest > 0 ? 2 * std::min(largest, limit) : 1;
}

/// Checks a matrix against `Dissimilarities`, and returns its largest finite entry.
template <Real Scalar>
Scalar check_dissimilarities(const MatrixView<Scalar>& distances) {
  constexpr Index tile = 256;
  const Index count = distances.rows();
  const Index stride = distances.outerStride();
  const Scalar* const data = distances.data();
  const Index tiles = chunk_count(count, tile);

  struct Findings {
    Scalar largest = 0;
    Scalar gap = 0;  // The widest between an entry and its mirror image, and where it is.
    Index row = 0;
    Index col = 0;
  };
  std::vector<Findings> findings(tiles * tiles);
  parallel_for(tiles * tiles, [&](Index task) {
    const Index left = task / tiles * tile;
    const Index top = task % tiles * tile;
    if (top > left) return;
    const Index height = std::min(tile, count - top);
    Findings found;
    for (Index j = left; j < std::min(left + tile, count); ++j) {
      const Scalar* const column = data + j * stride + top;
      const Scalar* const row = data + top * stride + j;
      if (const Index bad = first_invalid<Scalar>({column, column + height}); bad >= 0) {
        refuse_distance(top + bad, j, column[bad]);
      }
      found.largest = std::max(found.largest, largest_finite(column, height));
      for (Index i = 0; i < height; ++i) {
        const Scalar mirror = row[i * stride];
        if (mirror == column[i]) [[likely]]
          continue;
        if (!(mirror >= 0)) refuse_distance(j, top + i, mirror);
        const Scalar gap = std::abs(mirror - column[i]);
        if (gap > found.gap) found = {found.largest, gap, top + i, j};
      }
    }
    findings[task] = found;
  });

  Scalar largest = 0;
  for (const Findings& found : findings) largest = std::max(largest, found.largest);
  // Wide enough for distances that came from a Gram matrix, which keep half their digits.
  const Scalar tolerance = 4 * std::sqrt(std::numeric_limits<Scalar>::epsilon()) * largest;
  for (const Findings& found : findings) {
    require(found.gap <= tolerance, "the distance matrix is not symmetric: between items ",
            found.row, " and ", found.col, " it holds both ", data[found.col * stride + found.row],
            " and ", data[found.row * stride + found.col]);
  }
  for (Index i = 0; i < count; ++i) {
    require(data[i * stride + i] <= tolerance, "the distance from item ", i, " to itself is ",
            data[i * stride + i], ": it must be 0");
  }
  return largest;
}

/// A valid distance matrix in memory that someone else owns.
template <Real Scalar>
struct DistanceTable {
  /// Trusts a matrix that `pairwise` made.
  DistanceTable(const Matrix<Scalar>& distances, Scalar largest)
      : data(distances.data()),
        stride(distances.rows()),
        size(distances.rows()),
        cap(distance_cap(largest, size)) {}

  /// Checks one from elsewhere.
  explicit DistanceTable(const MatrixView<Scalar>& distances)
      : data(distances.data()),
        stride(distances.outerStride()),
        size(distances.rows()),
        cap(distance_cap(check_dissimilarities(distances), size)) {}

  /// The distances to item `j`, not capped.
  [[nodiscard]] const Scalar* column(Index j) const { return data + j * stride; }
  [[nodiscard]] Scalar operator()(Index i, Index j) const { return std::min(column(j)[i], cap); }

  const Scalar* data;
  Index stride;
  Index size;
  Scalar cap;
};

}  // namespace detail
}  // namespace dynsurf
