#pragma once
/// @file
/// A triangle mesh is two matrices, and who touches whom is lists of numbers.

#include <dynsurf/core/types.hpp>

#include <concepts>
#include <numeric>
#include <span>
#include <vector>

namespace dynsurf {

/// #V × 3 positions or directions.
template <Real Scalar>
using Vertices = Eigen::Matrix<Scalar, Eigen::Dynamic, 3, Eigen::RowMajor>;

/// #F × 3 vertex numbers, from 0, anticlockwise seen from outside.
using Faces = Eigen::Matrix<int, Eigen::Dynamic, 3, Eigen::RowMajor>;

/// #U × 2 places in the plane.
using PlanePoints = Eigen::Matrix<double, Eigen::Dynamic, 2, Eigen::RowMajor>;

/// Any Eigen matrix, map or expression that holds #V × 3 positions, in either storage order.
template <class T>
concept VertexMatrix = DenseMatrix<T> && Real<typename T::Scalar>;

/// Any Eigen matrix, map or expression that holds #F × 3 vertex numbers.
template <class T>
concept FaceMatrix = DenseMatrix<T> && std::integral<typename T::Scalar>;

/// A mesh that owns its matrices. With no faces it is a point set.
template <Real Scalar>
struct Mesh {
  Vertices<Scalar> vertices;  ///< #V × 3.
  Faces faces;                ///< #F × 3.
};

/// Lists of numbers, stored back to back (compressed sparse rows).
struct IndexLists {
  std::vector<int> offsets = {0};  ///< Where each list starts in `items`, then where the last ends.
  std::vector<int> items;          ///< All lists, in order.

  /// The number of lists.
  [[nodiscard]] Index size() const { return std::ssize(offsets) - 1; }

  /// Makes a list of the `items` that were appended since the last.
  void close_list() { offsets.push_back(static_cast<int>(items.size())); }

  /// List `i`.
  [[nodiscard]] std::span<const int> operator[](Index i) const {
    return {items.data() + offsets[i], items.data() + offsets[i + 1]};
  }
};

/// For each key below `key_count`, the positions in `keys` that hold it, ascending.
/// Negative keys are left out.
[[nodiscard]] inline IndexLists group_by(std::span<const int> keys, Index key_count) {
  IndexLists groups;
  groups.offsets.assign(key_count + 1, 0);
  for (const int key : keys) {
    if (key >= 0) ++groups.offsets[key];
  }
  std::partial_sum(groups.offsets.begin(), groups.offsets.end(), groups.offsets.begin());
  groups.items.resize(groups.offsets.back());
  for (auto i = static_cast<int>(keys.size()); i-- > 0;) {
    if (keys[i] >= 0) groups.items[--groups.offsets[keys[i]]] = i;
  }
  return groups;
}

}  // namespace dynsurf
