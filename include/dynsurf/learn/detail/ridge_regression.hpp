#pragma once
/// @file
/// Ridge regression on standardised features: exact for a sample, and iterative beyond it.

#include <dynsurf/learn/detail/products.hpp>
#include <dynsurf/learn/learner.hpp>

#include <Eigen/Cholesky>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Features with mean 0 and a summed variance of 1, and last a constant 1 for the intercept.
template <Real Scalar>
class Regressors {
 public:
  using Dense = Matrix<Scalar>;
  using Row = Eigen::Array<Scalar, Eigen::Dynamic, 1>;
  using Samples = std::span<const Index>;

  /// `features` must outlive it.
  explicit Regressors(const RowMatrix<Scalar>& features)
      : features_(features), mean_(features.cols()), scale_(features.cols()) {
    parallel_chunks(features.cols(), 1024, [&](Index begin, Index end) { measure(begin, end); });
    const auto varying = std::count_if(scale_.data(), scale_.data() + scale_.size(),
                                       [](Scalar scale) { return scale > 0; });
    scale_ *= 1 / std::sqrt(std::max<Scalar>(static_cast<Scalar>(varying), 1));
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
      Eigen::Map<Row>(&values(0, j), count) =
          (part(features_.data() + samples[j] * features_.cols() + begin, count) -
           part(mean_.data() + begin, count)) *
          part(scale_.data() + begin, count);
    }
    return values;
  }

  /// The inner products of `samples`, in the lower triangle.
  [[nodiscard]] Dense gram(Samples samples) const {
    return sum_over(size(), 256, std::ssize(samples), std::ssize(samples),
                    [&](Index begin, Index end, Dense& sum) {
                      const Dense values = block(samples, begin, end);
                      sum.template selfadjointView<Eigen::Lower>().rankUpdate(values.transpose());
                    });
  }

  /// The sum over blocks Z of `samples` of Z · `coefficients(first, Z)`, which has `cols` columns.
  template <class Coefficients>
  [[nodiscard]] Dense combine(Samples samples, Index cols, const Coefficients& coefficients) const {
    return sum_over(std::ssize(samples), 48, size(), cols, [&](Index begin, Index end, Dense& sum) {
      const Dense values = block(samples.subspan(begin, end - begin), 0, size());
      add_product<Scalar>(sum, values, coefficients(begin, values));
    });
  }

  /// The same with a row of `coefficients` for each sample.
  [[nodiscard]] Dense combine(Samples samples, const Dense& coefficients) const {
    return combine(samples, coefficients.cols(), [&](Index first, const Dense& values) {
      return Dense(coefficients.block(first, 0, values.cols(), coefficients.cols()));
    });
  }

 private:
  static Eigen::Map<const Row> part(const Scalar* first, Index count) { return {first, count}; }

  /// Adds up `add(begin, end, sum)` over blocks of [0, count), in an order that is always the same.
  static Dense sum_over(Index count, Index block, Index rows, Index cols,
                        const std::function<void(Index, Index, Dense&)>& add) {
    constexpr Index parts = 8;
    std::array<Dense, parts> sums;
    parallel_for(parts, [&](Index part) {
      sums[part] = Dense::Zero(rows, cols);
      const Index end = count * (part + 1) / parts;
      for (Index begin = count * part / parts; begin < end; begin += block) {
        add(begin, std::min(begin + block, end), sums[part]);
      }
    });
    for (Index part = 1; part < parts; ++part) sums[0] += sums[part];
    return std::move(sums[0]);
  }

  void measure(Index begin, Index end) {
    const Index count = end - begin;
    const auto samples = static_cast<Scalar>(features_.rows());
    const auto row = [&](Index i) { return part(&features_(i, begin), count); };
    Row sum = Row::Zero(count);
    Row squares = Row::Zero(count);
    for (Index i = 1; i < features_.rows(); ++i) {
      sum += row(i) - row(0);
      squares += (row(i) - row(0)).square();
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

/// L⁻¹, where L Lᵀ = `gram` + `penalty` · I.
template <Real Scalar>
[[nodiscard]] Matrix<Scalar> inverse_factor(Matrix<Scalar> gram, double penalty) {
  const Index count = gram.rows();
  for (Index i = 0; i < count; ++i) gram(i, i) += static_cast<Scalar>(penalty);
  Eigen::Ref<Matrix<Scalar>> factor(gram);
  require(Eigen::LLT<Eigen::Ref<Matrix<Scalar>>>(factor).info() == Eigen::Success, "the penalty ",
          penalty, " is lost in rounding: use a larger one");
  Matrix<Scalar> inverse = Matrix<Scalar>::Zero(count, count);
  for (Index i = 0; i < count; ++i) inverse(i, i) = 1;
  constexpr Index panel = 96;  // Each is solved from its diagonal down, as all above is 0.
  for (Index first = 0; first < count; first += panel) {
    const Index rest = count - first;
    factor.block(first, first, rest, rest)
        .template triangularView<Eigen::Lower>()
        .solveInPlace(inverse.block(first, first, rest, std::min(panel, rest)));
  }
  return inverse;
}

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
      const double diagonal = inverse.col(i).dot(inverse.col(i));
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
        few_(regressors.block(few, 0, regressors.size())),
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
    residual -= apply(samples, weights);
    Dense direction = Dense::Zero(weights.rows(), cols);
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
  static Scalar dot(const Dense& a, const Dense& b, Index k) { return a.col(k).dot(b.col(k)); }
  static void add(Dense& to, Scalar factor, const Dense& from, Index k) {
    to.col(k) += factor * from.col(k);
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
    v -= product(few_, inner_products(inverse_, product(inverse_, inner_products(few_, v))));
    return v;
  }

  const Regressors<Scalar>& regressors_;
  Dense few_;
  Dense inverse_;
  Scalar penalty_;
};

}  // namespace dynsurf::detail
