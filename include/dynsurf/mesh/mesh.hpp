#pragma once
/// @file
/// A triangle mesh is two matrices.

#include <dynsurf/core/types.hpp>

#include <concepts>

namespace dynsurf {

/// #V × 3 positions or directions.
template <Real Scalar>
using Vertices = Eigen::Matrix<Scalar, Eigen::Dynamic, 3, Eigen::RowMajor>;

/// #F × 3 vertex numbers, from 0, anticlockwise seen from outside.
using Faces = Eigen::Matrix<int, Eigen::Dynamic, 3, Eigen::RowMajor>;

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

}  // namespace dynsurf
