#pragma once
/// @file
/// Distances between histograms, for kernels of the form exp(−γ·d) (Eq. 12 to 14).

#include <dynsurf/cluster/detail/dissimilarities.hpp>
#include <dynsurf/cluster/pairwise.hpp>
#include <dynsurf/core/lanes.hpp>
#include <dynsurf/learn/learner.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace dynsurf {

/// What is summed over the bins.
enum class HistogramKernel {
  chi_square,  ///< (x − y)² / (x + y), skipping empty bins (Eq. 13). No bin may be negative.
  laplacian,   ///< |x − y| (Eq. 14 with b = 1).
  sub_linear,  ///< √|x − y| (Eq. 14 with b = ½).
  gaussian,    ///< (x − y)².
};

namespace detail {

/// Calls `use` with the kernel's term for one bin, which takes scalars and lanes alike.
template <class Use>
void with_bin_term(HistogramKernel kernel, const Use& use) {
  switch (kernel) {
    case HistogramKernel::chi_square:
      return use([]<Lane L>(const L& x, const L& y) {
        return (x - y) * (x - y) /
               simd::max(x + y, L(std::numeric_limits<dynsurf::LaneScalar<L>>::min()));
      });
    case HistogramKernel::laplacian:
      return use([]<Lane L>(const L& x, const L& y) { return L(simd::abs(x - y)); });
    case HistogramKernel::sub_linear:
      return use([]<Lane L>(const L& x, const L& y) { return L(simd::sqrt(simd::abs(x - y))); });
    case HistogramKernel::gaussian:
      return use([]<Lane L>(const L& x, const L& y) { return (x - y) * (x - y); });
  }
  fail("there is no histogram kernel number ", static_cast<int>(kernel));
}

/// A distance between equally long histograms, with one of them per lane.
template <Real Scalar>
struct HistogramDistance {
  using Histogram = std::span<const Scalar>;
  using L = Lanes<Scalar>;
  static constexpr Index lanes = lane_count<L>;
  static constexpr Index panel = 4 * lanes;  // Four sums hide the latency of adding.

  HistogramKernel kernel;

  Scalar operator()(Histogram a, Histogram b) const {
    Scalar distance = 0;
    batch(a, pack({&b, 1}), {&distance, 1});
    return distance;
  }

  /// Panels of histograms, each bin after bin.
  [[nodiscard]] Matrix<Scalar> pack(std::span<const Histogram> many) const {
    const Index bins = std::ssize(many[0]);
    Matrix<Scalar> panels =
        Matrix<Scalar>::Zero(panel, chunk_count(std::ssize(many), panel) * bins);
    for (Index i = 0; i < std::ssize(many); ++i) {
      for (Index bin = 0; bin < bins; ++bin)
        panels(i % panel, i / panel * bins + bin) = many[i][bin];
    }
    return panels;
  }

  void batch(Histogram one, const Matrix<Scalar>& panels, std::span<Scalar> out) const {
    with_bin_term(kernel, [&](const auto& term) {
      const Scalar* others = panels.data();
      for (Index first = 0; first < std::ssize(out); first += panel) {
        std::array<L, 4> sums{L(0), L(0), L(0), L(0)};
        for (const Scalar bin : one) {
#pragma GCC unroll 4
          for (L& sum : sums) {
            sum += term(L(bin), simd::load<L>(others));
            others += lanes;
          }
        }
        std::array<Scalar, panel> values;
#pragma GCC unroll 4
        for (Index i = 0; i < 4; ++i) simd::store(&values[i * lanes], sums[i]);
        std::copy_n(values.begin(), std::min(panel, std::ssize(out) - first), &out[first]);
      }
    });
  }
};

/// The rows of a matrix, checked, as items for `HistogramDistance`.
template <Real Scalar>
class HistogramRows {
 public:
  using Rows = std::vector<std::span<const Scalar>>;

  template <DenseMatrix M>
  HistogramRows(const M& histograms, HistogramKernel kernel)
      : matrix_(histograms.matrix().template cast<Scalar>()) {
    const bool signed_bins = kernel != HistogramKernel::chi_square;
    const Scalar lowest = signed_bins ? std::numeric_limits<Scalar>::lowest() : 0;
    for (Index i = 0; i < matrix_.rows(); ++i) {
      const auto row = rows_.emplace_back(matrix_.data() + i * matrix_.outerStride(), bins());
      for (Index bin = 0; bin < bins(); ++bin) {
        require(row[bin] >= lowest && std::isfinite(row[bin]), "bin ", bin, " of histogram ", i,
                " is ", row[bin], ": it must be finite",
                signed_bins ? "" : " and, for the chi-square kernel, not negative");
      }
    }
  }
  HistogramRows(const HistogramRows&) = delete;
  HistogramRows& operator=(const HistogramRows&) = delete;

  [[nodiscard]] const Rows& rows() const { return rows_; }
  [[nodiscard]] Index bins() const { return matrix_.cols(); }

 private:
  Eigen::Ref<const RowMatrix<Scalar>> matrix_;
  Rows rows_;
};

inline void check_bins(Index expected, Index given) {
  require(given == expected, "histograms of ", given, " bins cannot be compared with those of ",
          expected);
}

}  // namespace detail

/// The distances between all rows of `histograms` (n × bins): n × n.
/// @throws InvalidInput if a bin is not finite, or negative under `chi_square`.
template <DenseMatrix M>
[[nodiscard]] Matrix<detail::RealOf<M>> histogram_distances(const M& histograms,
                                                            HistogramKernel kernel) {
  using Scalar = detail::RealOf<M>;
  return pairwise(detail::HistogramRows<Scalar>(histograms, kernel).rows(),
                  detail::HistogramDistance<Scalar>{kernel});
}

/// The distances between the rows of two matrices: references × queries.
/// @throws InvalidInput also if their numbers of bins differ.
template <DenseMatrix M, DenseMatrix N>
[[nodiscard]] Matrix<detail::RealOf<M>> histogram_distances(const M& references, const N& queries,
                                                            HistogramKernel kernel) {
  using Scalar = detail::RealOf<M>;
  detail::check_bins(references.cols(), queries.cols());
  return pairwise(detail::HistogramRows<Scalar>(references, kernel).rows(),
                  detail::HistogramRows<Scalar>(queries, kernel).rows(),
                  detail::HistogramDistance<Scalar>{kernel});
}

/// Samples as rows of features, and the distance between such rows.
struct ReferenceRows {
  HistogramKernel kernel = HistogramKernel::gaussian;  ///< The distance.
  RowMatrix<float> features;                           ///< References × features.
};

/// Where features are already distances to the training samples: which of those.
using ReferenceColumns = std::vector<Index>;

/// The training samples that a classifier keeps, to measure queries against.
struct References {
  std::variant<ReferenceRows, ReferenceColumns> kept;  ///< One or the other.

  /// How many there are.
  [[nodiscard]] Index size() const {
    const auto* const rows = std::get_if<ReferenceRows>(&kept);
    return rows != nullptr ? rows->features.rows() : std::ssize(std::get<ReferenceColumns>(kept));
  }
};

/// The samples at `positions` as references. Without a `kernel`, feature j of every sample is its
/// distance to sample j.
[[nodiscard]] inline References references_of(const RowMatrix<float>& features,
                                              std::optional<HistogramKernel> kernel,
                                              std::span<const Index> positions) {
  if (kernel) return {ReferenceRows{*kernel, detail::rows_of(features, positions)}};
  require(features.cols() == features.rows(), "without a kernel, ", features.rows(),
          " samples need as many distances each, not ", features.cols());
  return {ReferenceColumns(positions.begin(), positions.end())};
}

/// The distances from `references` to the rows of `queries`: references × queries.
/// @throws InvalidInput if the queries have other features.
template <class = void>
[[nodiscard]] Matrix<float> reference_distances(const References& references,
                                                const RowMatrix<float>& queries) {
  if (const auto* const rows = std::get_if<ReferenceRows>(&references.kept)) {
    return histogram_distances(rows->features, queries, rows->kernel);
  }
  Matrix<float> distances(references.size(), queries.rows());
  for (Index i = 0; const Index column : std::get<ReferenceColumns>(references.kept)) {
    require(column >= 0 && column < queries.cols(), "there is no distance to sample ", column,
            " among ", queries.cols());
    for (Index j = 0; j < queries.rows(); ++j) distances(i, j) = queries(j, column);
    ++i;
  }
  return distances;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Matrix<float> histogram_distances(const RowMatrix<float>&, HistogramKernel);
extern template Matrix<float> reference_distances<>(const References&, const RowMatrix<float>&);
#endif

}  // namespace dynsurf
