#pragma once
// Labelled points in Gaussian blobs, for the tests of clustering and learning.

#include <dynsurf/core/random.hpp>

#include <cmath>
#include <cstdint>
#include <vector>

struct Blobs {
  dynsurf::RowMatrix<double> points;
  std::vector<int> labels;

  /// Point i is of class i % `classes`: unit noise, `separation` along the axis of its class.
  Blobs(dynsurf::Index count, int classes, double separation, std::uint64_t seed,
        dynsurf::Index dimensions = 4)
      : points(dynsurf::Random(seed).normal(count, dimensions)) {
    for (int i = 0; i < count; ++i) {
      labels.push_back(i % classes);
      points(i, i % classes) += separation;
    }
  }

  /// Euclidean.
  dynsurf::Matrix<double> distances() const {
    return dynsurf::Matrix<double>::NullaryExpr(
        points.rows(), points.rows(),
        [&](dynsurf::Index i, dynsurf::Index j) { return (points.row(i) - points.row(j)).norm(); });
  }

  /// The softmax of each point.
  dynsurf::RowMatrix<double> histograms() const {
    dynsurf::RowMatrix<double> result = points.array().exp();
    for (auto row : result.rowwise()) row /= row.sum();
    return result;
  }
};

/// The distance between two numbers.
struct Gap {
  double operator()(double a, double b) const { return std::abs(a - b); }
};
