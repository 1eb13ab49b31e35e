#pragma once
/// @file
/// The first half of identification: C and the states, from the signal's principal components
/// (Doretto, Chiuso, Wu and Soatto 2003).

#include <dynsurf/core/detail/symmetric_eigen.hpp>
#include <dynsurf/dynamics/detail/jacobi.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A signal as `mean` + `scale` · `centred`, where `centred` ≈ `states` · `axes`ᵀ.
template <DenseMatrix Dense>
struct Components {
  using Column = Vector<typename Dense::Scalar>;

  Column mean;
  double scale = 0;  ///< RMS length of a centred frame.
  Dense centred;     ///< frames × m.
  Dense axes;        ///< m × n, orthonormal.
  Dense states;      ///< frames × n; zero from column `rank` on.
  Index rank = 0;    ///< Axes along which the signal really varies.

  explicit Components(Dense signal) : mean(signal.cols()), centred(std::move(signal)) {
    for (Index j = 0; j < centred.cols(); ++j) {
      // Starting from the first frame makes a constant output exactly zero.
      auto output = centred.col(j).array();
      const double first = output(0);
      const double shift = (output - first).mean();
      output = (output - first) - shift;
      mean(j) = first + shift;
    }
    scale = centred.norm() / std::sqrt(static_cast<double>(centred.rows()));
    if (scale > 0) centred *= 1 / scale;
  }

  /// With more outputs than frames, the frames × frames Gram matrix is the one to decompose.
  bool wide() const { return centred.cols() > centred.rows(); }

  /// Sets the rest from the Gram matrix's eigenpairs, which may come in any order. Variation below
  /// `precision` times the mean is rounding, not signal.
  void project(const Column& values, const Dense& vectors, Index order, double precision) {
    std::vector<Index> by_size(values.size());
    std::iota(by_size.begin(), by_size.end(), Index{0});
    std::ranges::sort(by_size, [&](Index a, Index b) { return values(a) > values(b); });
    const double rounding = scale > 0 ? precision * mean.norm() / scale : 1;
    const double least = static_cast<double>(centred.rows()) * std::max(1e-12, rounding * rounding);

    axes.setZero(centred.cols(), order);

    for (; rank < std::min(order, values.size()) && values(by_size[rank]) > least; ++rank) {
      auto axis = axes.col(rank);
      if (wide()) {
        axis = centred.transpose().lazyProduct(vectors.col(by_size[rank]));
        orthonormalise(rank);
      } else {
        axis = vectors.col(by_size[rank]);
      }
      if (axis.maxCoeff() < -axis.minCoeff()) axis = -axis;
    }
    Workspace work;
    states = product(work, work.copy(centred), work.copy(axes)).matrix();
    for (Index k = rank; k < order; ++k) {  // Spare axes start from the least covered output.
      Index output = 0;
      axes.rowwise().squaredNorm().minCoeff(&output);
      axes(output, k) = 1;
      orthonormalise(k);
    }
  }

 private:
  void orthonormalise(Index k) {
    for (Index j = 0; j < k; ++j) axes.col(k) -= axes.col(j).dot(axes.col(k)) * axes.col(j);
    axes.col(k).normalize();
  }
};

/// The smaller Gram matrix of `centred`, in the lower triangle.
template <DenseMatrix Dense>
Dense gram(const Dense& centred) {
  const Index size = std::min(centred.rows(), centred.cols());
  Dense result = Dense::Zero(size, size);
  if (size < centred.cols()) {
    result.template selfadjointView<Eigen::Lower>().rankUpdate(centred);
  } else {
    for (Index j = 0; j < size; ++j) {
      for (Index i = j; i < size; ++i) result(i, j) = centred.col(i).dot(centred.col(j));
    }
  }
  return result;
}

/// Finds `order` components of up to `lane_width` signals of one shape.
template <DenseMatrix Dense>
void find_components(std::span<Components<Dense>> signals, Index order, double precision) {
  constexpr Index largest_in_lanes = 32;
  const Index frames = signals[0].centred.rows();
  const Index size = std::min(frames, signals[0].centred.cols());
  if (size > largest_in_lanes) {
    for (Components<Dense>& signal : signals) {
      const SymmetricEigen eigen = symmetric_eigen(gram<Dense>(signal.centred));
      signal.project(eigen.values, eigen.vectors, order, precision);
    }
    return;
  }
  LaneMatrix grams(size, size);
  for (Index lane = 0; lane < std::ssize(signals); ++lane) {
    grams.set(lane, gram<Dense>(signals[lane].centred));
  }
  const LaneMatrix rows = diagonalise(grams, 1e-15 * static_cast<double>(frames));  // The trace.
  typename Components<Dense>::Column values(size);
  Dense vectors(size, size);
  for (Index lane = 0; lane < std::ssize(signals); ++lane) {
    for (Index i = 0; i < size; ++i) values(i) = get_lane(grams(i, i), lane);
    rows.get(lane, vectors.transpose());
    signals[lane].project(values, vectors, order, precision);
  }
}

}  // namespace dynsurf::detail
