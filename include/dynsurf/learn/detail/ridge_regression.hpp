#pragma once
/// @file
/// Ridge regression on standardised features: exact for a sample, and iterative beyond it.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/core/progress.hpp>
#include <dynsurf/learn/detail/products.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Features with mean 0 and a summed variance of 1, and last a constant 1 for the intercept.
template <Real Scalar>
class Regressors {
 public:
  using Dense = Matrix<Scalar>;
  using Row = std::vector<Scalar>;
  using Samples = std::span<const Index>;

  /// `features` must outlive it.
  explicit Regressors(const RowMatrix<Scalar>& features)
      : features_(features), mean_(features.cols()), scale_(features.cols()) {
    parallel_chunks(features.cols(), 1024, [&](Index begin, Index end) { measure(begin, end); });
    const auto varying = std::ssize(scale_) - std::count(scale_.begin(), scale_.end(), Scalar{0});
    for (Scalar& scale : scale_)
      scale /= std::sqrt(std::max<Scalar>(static_cast<Scalar>(varying), 1));
  }

  [[nodiscard]] Index size() const { return features_.cols() + 1; }
  [[nodiscard]] const Row& mean() const { return mean_; }
  [[nodiscard]] const Row& scale() const { return scale_; }

  /// Regressors [begin, end) × `samples`.
  [[nodiscard]] Dense block(Samples samples, Index begin, Index end) const {
    Dense values(end - begin, std::ssize(samples));
    const Index count = std::min(end, features_.cols()) - begin;
    for (Index j = 0; j < values.cols(); ++j) {
      values(end - begin - 1, j) = 1;
      const Scalar* const row = features_.data() + samples[j] * features_.cols() + begin;
      for_lanes<Scalar>(count, [&]<Lane L>(Index k, L /*type*/) {
        simd::store(&values(k, j), (simd::load<L>(row + k) - simd::load<L>(&mean_[begin + k])) *
                                       simd::load<L>(&scale_[begin + k]));
      });
    }
    return values;
  }

  /// The inner products of `samples`, in the upper triangle.
  [[nodiscard]] Dense gram(Samples samples) const {
    return sum_over(size(), 1280, std::ssize(samples), std::ssize(samples),
                    [&](Index begin, Index end, Dense& sum) {
                      const Dense values = block(samples, begin, end);
                      add_inner_products(sum, values, values, true);
                    });
  }

  /// The sum over blocks Z of `samples` of Z · `coefficients(first, Z)`, which has `cols` columns.
  [[nodiscard]] Dense combine(Samples samples, Index cols,
                              const std::function<Dense(Index, const Dense&)>& coefficients) const {
    return sum_over(std::ssize(samples), 12, size(), cols, [&](Index begin, Index end, Dense& sum) {
      const Dense values = block(samples.subspan(begin, end - begin), 0, size());
      add_product<Scalar>(sum, values, coefficients(begin, values));
    });
  }

  /// The same with a row of `coefficients` for each sample.
  [[nodiscard]] Dense combine(Samples samples, const Dense& coefficients) const {
    return combine(samples, coefficients.cols(), [&](Index first, const Dense& values) {
      Dense some(values.cols(), coefficients.cols());
      for (Index k = 0; k < some.cols(); ++k)
        std::copy_n(&coefficients(first, k), some.rows(), &some(0, k));
      return some;
    });
  }

 private:
  /// Adds up `add(begin, end, sum)` over blocks of [0, count), in an order that is always the same.
  static Dense sum_over(Index count, Index block, Index rows, Index cols,
                        const std::function<void(Index, Index, Dense&)>& add) {
    constexpr Index parts = 8;
    std::array<Dense, parts> sums;
    parallel_for(parts, [&](Index part) {
      sums[part] = zeros<Scalar>(rows, cols);
      const Index end = count * (part + 1) / parts;
      for (Index begin = count * part / parts; begin < end; begin += block) {
        add(begin, std::min(begin + block, end), sums[part]);
      }
    });
    for (Index part = 1; part < parts; ++part)
      add_scaled<Scalar>(sums[0].data(), 1, sums[part].data(), rows * cols);
    return std::move(sums[0]);
  }

  void measure(Index begin, Index end) {
    const Index count = end - begin;
    const auto samples = static_cast<Scalar>(features_.rows());
    const auto row = [&](Index i) { return &features_(i, begin); };
    Row sum(count);
    Row squares(count);
    for (Index i = 1; i < features_.rows(); ++i) {
      for_lanes<Scalar>(count, [&]<Lane L>(Index k, L /*type*/) {
        const L step = simd::load<L>(row(i) + k) - simd::load<L>(row(0) + k);
        simd::store(&sum[k], simd::load<L>(&sum[k]) + step);
        simd::store(&squares[k], simd::load<L>(&squares[k]) + step * step);
      });
    }
    for (Index k = 0; k < count; ++k) {
      for (Index i = 0; !std::isfinite(squares[k]) && i < features_.rows(); ++i) {
        require(std::abs(row(i)[k]) < largest, "feature ", begin + k, " of sample ", i, " is ",
                row(i)[k], ": it must be finite and within ", largest);
      }
      const Scalar shift = sum[k] / samples;
      const Scalar deviation = std::sqrt(std::max<Scalar>(squares[k] / samples - shift * shift, 0));
      mean_[begin + k] = row(0)[k] + shift;
      scale_[begin + k] = deviation > rounding * std::abs(mean_[begin + k]) ? 1 / deviation : 0;
    }
  }

  static constexpr Scalar largest = 1e14F;   // Squares of these can still be added up.
  static constexpr Scalar rounding = 1e-6F;  // Less variation than this share of the mean is none.

  const RowMatrix<Scalar>& features_;
  Row mean_;
  Row scale_;
};

/// The exact solution in the dual, for one penalty.
template <Real Scalar>
struct DualSolution {
  Matrix<Scalar> coefficients;  // Samples × targets.
  Matrix<double> left_out;      // Each sample's prediction from all the others.
  double error = 0;             // The summed squared error of those.
  double floor = 0;             // The harmonic mean of the penalised Gram matrix's eigenvalues.

  DualSolution() = default;
  DualSolution(const Matrix<Scalar>& gram, const Matrix<Scalar>& targets, double penalty)
      : left_out(targets.rows(), targets.cols()) {
    const Matrix<Scalar> inverse = inverse_factor(gram, penalty);
    coefficients = inner_products(inverse, product(inverse, targets));
    double trace = 0;
    for (Index i = 0; i < targets.rows(); ++i) {
      const double diagonal = scalar_product(&inverse(i, i), &inverse(i, i), inverse.rows() - i);
      trace += diagonal;
      for (Index k = 0; k < targets.cols(); ++k) {
        const double residual = coefficients(i, k) / diagonal;
        left_out(i, k) = targets(i, k) - residual;
        error += residual * residual;
      }
    }
    floor = static_cast<double>(targets.rows()) / trace;
  }
};

/// Conjugate gradients on the normal equations of many samples. The covariance of a few is the
/// preconditioner, so the number of passes hardly grows with the samples.
template <Real Scalar>
class PrimalSolver {
 public:
  using Dense = Matrix<Scalar>;
  using Samples = std::span<const Index>;
  static constexpr int max_passes = 24;

  /// `gram` is that of `few`, and `floor` as in their `DualSolution`.
  PrimalSolver(const Regressors<Scalar>& regressors, Samples few, const Dense& gram, double penalty,
               double floor)
      : regressors_(regressors),
        few_(few),
        inverse_(inverse_factor(gram, floor)),
        penalty_(static_cast<Scalar>(penalty)) {}

  /// Improves `weights`, regressors × targets, until they fit the `targets` of `samples`.
  void solve(Samples samples, const Dense& targets, Dense& weights,
             ProgressCounter& counter) const {
    constexpr Scalar tolerance = 1e-5F;  // Of the squared residual: about that of the predictions.
    const Index cols = targets.cols();
    Dense residual = regressors_.combine(samples, targets);
    const Dense scaled = precondition(residual);
    Scalar goal = 0;
    for (Index k = 0; k < cols; ++k) goal += tolerance * dot(residual, scaled, k);
    add_scaled<Scalar>(residual.data(), -1, apply(samples, weights).data(), residual.size());
    Dense direction = zeros<Scalar>(weights.rows(), cols);
    std::vector<Scalar> sizes(cols, 1);
    int pass = 0;
    for (; pass < max_passes; ++pass, counter.advance()) {
      Dense next = precondition(residual);
      Scalar total = 0;
      for (Index k = 0; k < cols; ++k) {
        const Scalar size = dot(residual, next, k);
        if (sizes[k] > 0) add(next, size / sizes[k], direction, k);
        total += sizes[k] = size;
      }
      if (total <= goal) break;
      direction = std::move(next);
      const Dense image = apply(samples, direction);
      for (Index k = 0; k < cols; ++k) {
        const Scalar step = sizes[k] > 0 ? sizes[k] / dot(direction, image, k) : 0;
        add(weights, step, direction, k);
        add(residual, -step, image, k);
      }
    }
    counter.advance(max_passes - pass);
  }

 private:
  static Scalar dot(const Dense& a, const Dense& b, Index k) {
    return scalar_product(&a(0, k), &b(0, k), a.rows());
  }
  static void add(Dense& to, Scalar factor, const Dense& from, Index k) {
    add_scaled(&to(0, k), factor, &from(0, k), to.rows());
  }

  /// (Z Zᵀ + penalty · I) v.
  [[nodiscard]] Dense apply(Samples samples, const Dense& v) const {
    Dense image = regressors_.combine(samples, v.cols(), [&](Index /*first*/, const Dense& values) {
      return inner_products(values, v);
    });
    for (Index k = 0; k < v.cols(); ++k) add(image, penalty_, v, k);
    return image;
  }

  /// (F Fᵀ + floor · I)⁻¹ v for the few samples F, up to a factor, by Woodbury's identity.
  [[nodiscard]] Dense precondition(Dense v) const {
    Dense along(std::ssize(few_), v.cols());
    parallel_chunks(along.rows(), 12, [&](Index begin, Index end) {
      const Dense some =
          inner_products(regressors_.block(few_.subspan(begin, end - begin), 0, v.rows()), v);
      for (Index k = 0; k < v.cols(); ++k) std::copy_n(&some(0, k), some.rows(), &along(begin, k));
    });
    const Dense spanned =
        regressors_.combine(few_, inner_products(inverse_, product(inverse_, along)));
    add_scaled<Scalar>(v.data(), -1, spanned.data(), v.size());
    return v;
  }

  const Regressors<Scalar>& regressors_;
  Samples few_;
  Dense inverse_;
  Scalar penalty_;
};

}  // namespace dynsurf::detail
