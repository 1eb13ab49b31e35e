#pragma once
/// @file
/// Precomputed distance matrices, and what is asked of them.

#include <dynsurf/cluster/pairwise.hpp>
#include <dynsurf/core/lanes.hpp>
#include <dynsurf/core/random.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <type_traits>
#include <vector>

namespace dynsurf::detail {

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
  using Visit = std::function<void(Index, const Scalar*)>;

  /// Reads the matrix once, and calls `visit(j, column)` from several threads while each column is
  /// in the cache.
  template <DenseMatrix M>
  explicit DistanceTable(const M& matrix, const Visit& visit = {})
      : data_(matrix.data()), stride_(matrix.outerStride()), size_(matrix.rows()) {
    check(visit);
  }

  [[nodiscard]] Index size() const { return size_; }
  /// The largest finite entry.
  [[nodiscard]] Scalar largest() const { return largest_; }
  /// What stands for +∞: above every finite entry, yet safe to add up.
  [[nodiscard]] Scalar cap() const { return cap_; }
  /// The distances to item `j`, not capped.
  [[nodiscard]] const Scalar* column(Index j) const { return data_ + j * stride_; }
  [[nodiscard]] Scalar operator()(Index i, Index j) const {
    return std::max(std::min(column(j)[i], cap_), Scalar{0});
  }

 private:
  struct Range {
    Scalar least = 0;
    Scalar largest = 0;  // Of the finite entries.
  };

  void check(const Visit& visit);
  Range survey(Index j, const Scalar* probe, Scalar* residuals) const;
  Scalar short_distance(Random& random) const;

  const Scalar* data_;
  Index stride_;
  Index size_;
  Scalar largest_ = 0;
  Scalar cap_ = 1;
};

template <Real Scalar>
void DistanceTable<Scalar>::check(const Visit& visit) {
  // Reading rows would take thrice as long. Instead D·x must equal Dᵀ·x for a random x
  // (Freivalds 1977), and only the rows where it does not are looked at.
  std::vector<Scalar> probe(size_);
  Random random;
  for (Scalar& x : probe) x = Scalar(random.uniform(1, 2) * (random.below(2) == 0 ? 1 : -1));
  constexpr Index parts = 8;
  std::vector<Scalar> residuals(parts * size_);
  std::vector<Range> ranges(size_);
  const Index step = std::max<Index>(128, chunk_count(size_, parts));
  parallel_chunks(size_, step, [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) {
      ranges[j] = survey(j, probe.data(), &residuals[begin / step * size_]);
      if (visit) visit(j, column(j));
    }
  });
  for (const Range& range : ranges) largest_ = std::max(largest_, range.largest);
  const Scalar summable = std::numeric_limits<Scalar>::max() / static_cast<Scalar>(4 * size_ + 4);
  cap_ = largest_ > 0 ? 2 * std::min(largest_, summable) : 1;

  // Distances that came from a Gram matrix keep half their digits. But however far off some items
  // lie, an error that rivals the distances between the others is no rounding.
  constexpr Scalar epsilon = std::numeric_limits<Scalar>::epsilon();
  const Scalar half_digits = 4 * std::sqrt(epsilon);
  const Scalar rounding = std::min(half_digits * largest_, short_distance(random) / 100);
  const bool sums_hide_errors = 4 * epsilon * largest_ > rounding;
  for (Index i = 0; i < size_; ++i) {
    for (Index j = 0; ranges[i].least < -rounding && j < size_; ++j) {
      if (column(i)[j] < -rounding) refuse_distance(j, i, column(i)[j]);
    }
  }
  for (Index i = 0; i < size_; ++i) {
    require(column(i)[i] <= rounding, "the distance from item ", i, " to itself is ", column(i)[i],
            ": it must be 0");
    Scalar residual = 0;
    for (Index part = 0; part < parts; ++part) residual += residuals[part * size_ + i];
    if (std::abs(residual) <= rounding && !sums_hide_errors) continue;
    for (Index j = 0; j < size_; ++j) {
      const Scalar one = column(j)[i];
      const Scalar other = column(i)[j];
      require(
          one == other || std::abs(one - other) <= rounding + half_digits * std::min(one, other),
          "the distance matrix is not symmetric: between items ", i, " and ", j, " it holds both ",
          one, " and ", other);
    }
  }
}

/// Adds column j's share of D·x − Dᵀ·x to `residuals`.
template <Real Scalar>
auto DistanceTable<Scalar>::survey(Index j, const Scalar* probe, Scalar* residuals) const -> Range {
  const Scalar* const distances = column(j);
  const Scalar* const next = column(std::min(j + 1, size_ - 1));
  const Scalar weight = probe[j];
  Range range;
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
      range = {std::min(range.least, lanes[1][lane]), std::max(range.largest, lanes[0][lane])};
      product += lanes[2][lane];
    }
  };
  const Index whole = size_ - size_ % lane_count<Lanes<Scalar>>;
  sweep(0, whole, Lanes<Scalar>(0));
  sweep(whole, size_, Scalar(0));
  residuals[j] -= product;
  for (Index i = 0; std::isnan(product) && i < size_; ++i) {
    if (std::isnan(distances[i])) refuse_distance(i, j, distances[i]);
  }
  return range;
}

/// About the lowest decile of the distances, from a sample. Those that may be zero but for
/// rounding do not count.
template <Real Scalar>
Scalar DistanceTable<Scalar>::short_distance(Random& random) const {
  constexpr int draws = 64;
  std::vector<Scalar> sample;
  for (int draw = 0; draw < draws && size_ > 1; ++draw) {
    const Index i = random.below(size_);
    const Index j = (i + 1 + random.below(size_ - 1)) % size_;
    const Scalar one = column(j)[i];
    if (one <= largest_ && std::abs(one - column(i)[j]) < one / 1000) sample.push_back(one);
  }
  if (sample.empty()) return largest_;
  const auto decile = sample.begin() + std::ssize(sample) / 10;
  std::nth_element(sample.begin(), decile, sample.end());
  return *decile;
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template class DistanceTable<double>;
extern template class DistanceTable<float>;
#endif

}  // namespace dynsurf::detail
