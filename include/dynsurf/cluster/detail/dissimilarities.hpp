#pragma once
/// @file
/// Precomputed distance matrices, and what is asked of them.

#include <dynsurf/cluster/pairwise.hpp>
#include <dynsurf/core/lanes.hpp>
#include <dynsurf/core/random.hpp>

#include <algorithm>
#include <array>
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

/// A distance matrix in memory that someone else owns, checked against `Dissimilarities`.
template <Real Scalar>
class DistanceTable {
 public:
  /// Reads the matrix once, and calls `visit(j, column)` from several threads while each column is
  /// in the cache.
  template <class M, class Visit>
  DistanceTable(const M& matrix, const Visit& visit)
      : data_(matrix.data()), stride_(matrix.outerStride()), size_(matrix.rows()) {
    // Reading rows would take thrice as long. Instead D·x must equal Dᵀ·x for a random x
    // (Freivalds 1977), and only the rows where it does not are looked at.
    std::vector<Scalar> probe(size_);
    Random random;
    for (Scalar& x : probe) x = Scalar(random.uniform(1, 2) * (random.below(2) == 0 ? 1 : -1));
    constexpr Index parts = 8;
    std::vector<Scalar> residuals(parts * size_);
    std::array<Scalar, parts> largest{};
    const Index step = std::max<Index>(128, chunk_count(size_, parts));
    parallel_chunks(size_, step, [&](Index begin, Index end) {
      const Index part = begin / step;
      Scalar most = 0;
      for (Index j = begin; j < end; ++j) {
        most = std::max(most, survey(j, probe.data(), &residuals[part * size_]));
        visit(j, column(j));
      }
      largest[part] = most;
    });
    largest_ = *std::max_element(largest.begin(), largest.end());
    const Scalar summable = std::numeric_limits<Scalar>::max() / static_cast<Scalar>(4 * size_ + 4);
    cap_ = largest_ > 0 ? 2 * std::min(largest_, summable) : 1;

    // Wide enough for distances that came from a Gram matrix, which keep half their digits.
    const Scalar tolerance = 4 * std::sqrt(std::numeric_limits<Scalar>::epsilon()) * largest_;
    for (Index i = 0; i < size_; ++i) {
      require(column(i)[i] <= tolerance, "the distance from item ", i, " to itself is ",
              column(i)[i], ": it must be 0");
      Scalar residual = 0;
      for (Index part = 0; part < parts; ++part) residual += residuals[part * size_ + i];
      if (!(std::abs(residual) <= tolerance)) check_row(i, tolerance);
    }
  }

  template <DenseMatrix M>
  explicit DistanceTable(const M& matrix)
      : DistanceTable(matrix, [](Index /*j*/, const Scalar* /*column*/) {}) {}

  [[nodiscard]] Index size() const { return size_; }
  /// The largest finite entry.
  [[nodiscard]] Scalar largest() const { return largest_; }
  /// What stands for +∞: above every finite entry, yet safe to add up.
  [[nodiscard]] Scalar cap() const { return cap_; }
  /// The distances to item `j`, not capped.
  [[nodiscard]] const Scalar* column(Index j) const { return data_ + j * stride_; }
  [[nodiscard]] Scalar operator()(Index i, Index j) const { return std::min(column(j)[i], cap_); }

 private:
  /// Adds column j's share of D·x − Dᵀ·x to `residuals`, and returns its largest finite entry.
  Scalar survey(Index j, const Scalar* probe, Scalar* residuals) const {
    const Scalar* const distances = column(j);
    const Scalar* const next = column(std::min(j + 1, size_ - 1));
    const Scalar weight = probe[j];
    Scalar largest = 0;
    Scalar least = 0;
    Scalar product = 0;
    const auto sweep = [&]<Lane L>(Index begin, Index end, L zero) {
      L high = zero;
      L low = zero;
      L sum = zero;
      for (Index i = begin; i < end; i += lane_count<L>) {
        prefetch<Needed::later>(next + i);
        const L entry = simd::load<L>(distances + i);
        const L finite =
            simd::select(entry == L(std::numeric_limits<Scalar>::infinity()), L(-1), entry);
        high = simd::max(high, finite);
        low = simd::min(low, entry);
        sum += finite * simd::load<L>(probe + i);
        simd::store(residuals + i, simd::load<L>(residuals + i) + finite * L(weight));
      }
      std::array<std::array<Scalar, lane_count<L>>, 3> lanes;
      simd::store(lanes[0].data(), high);
      simd::store(lanes[1].data(), low);
      simd::store(lanes[2].data(), sum);
      for (Index lane = 0; lane < lane_count<L>; ++lane) {
        largest = std::max(largest, lanes[0][lane]);
        least = std::min(least, lanes[1][lane]);
        product += lanes[2][lane];
      }
    };
    const Index whole = size_ - size_ % lane_count<Lanes<Scalar>>;
    sweep(0, whole, Lanes<Scalar>(0));
    sweep(whole, size_, Scalar(0));
    residuals[j] -= product;
    if (least < 0 || std::isnan(product)) {
      const Index bad = first_invalid<Scalar>({distances, distances + size_});
      if (bad >= 0) refuse_distance(bad, j, distances[bad]);
    }
    return largest;
  }

  void check_row(Index i, Scalar tolerance) const {
    for (Index j = 0; j < size_; ++j) {
      const Scalar one = column(j)[i];
      const Scalar other = column(i)[j];
      require(one == other || std::abs(one - other) <= tolerance,
              "the distance matrix is not symmetric: between items ", i, " and ", j,
              " it holds both ", one, " and ", other);
    }
  }

  const Scalar* data_;
  Index stride_;
  Index size_;
  Scalar largest_ = 0;
  Scalar cap_ = 1;
};

}  // namespace detail
}  // namespace dynsurf
