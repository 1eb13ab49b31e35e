#pragma once
/// @file
/// The channels that vary, as their leading principal components: a basis that depends on neither
/// their units nor their order. And the way back, for a system that was fitted in it.

#include <dynsurf/core/detail/symmetric_eigen.hpp>
#include <dynsurf/dynamics/detail/principal_components.hpp>
#include <dynsurf/dynamics/detail/standardised.hpp>
#include <dynsurf/dynamics/lds.hpp>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace dynsurf::detail {

template <DenseMatrix Dense>
class Reduced {
 public:
  using Column = Vector<typename Dense::Scalar>;

  /// Of each output over some frames, in its units.
  struct Levels {
    Column gain;
    Column beside;  ///< The variance that the components leave out.
  };

  Standardised<Dense> outputs;  ///< Its `values` are spent.
  Dense components;             ///< frames × r, with r from 1 to `most`. Their variances sum to 1.

  Reduced(Standardised<Dense> signal, Index most)
      : outputs(std::move(signal)),
        components(std::move(outputs.values)),
        axes_(Dense::Ones(1, 1)) {
    varying_.reserve(components.cols());
    for (Index j = 0; j < components.cols(); ++j) {
      if (outputs.deviation(j) == 0) continue;
      if (j > std::ssize(varying_)) components.col(std::ssize(varying_)) = components.col(j);
      varying_.push_back(j);
    }
    components.conservativeResize(Eigen::NoChange, std::max<Index>(std::ssize(varying_), 1));
    if (components.cols() == 1) return;
    scale_ = std::sqrt(static_cast<double>(components.cols()));
    find_axes(most);
    if (axes_.cols() < axes_.rows()) whole_ = components;
    const Index full = components.rows() - components.rows() % lane_width;
    project<Wide>(0, full);
    project<double>(full, components.rows());
    components.conservativeResize(Eigen::NoChange, axes_.cols());
  }

  /// For a `FitProblem`.
  const Dense* sources() const { return axes_.rows() == axes_.cols() ? &axes_ : nullptr; }

  Levels levels(const std::vector<Stretch>& stretches) const {
    const Index frames = count_windows(stretches, 1);
    Levels found{outputs.deviation, Column::Zero(outputs.deviation.size())};
    if (sources() && frames == components.rows()) return found;
    Column explained;
    for (Index i = 0; i < std::ssize(varying_); ++i) {
      explained.setZero(components.rows());
      for (Index k = 0; k < axes_.cols(); ++k)
        explained += scale_ * axes_(i, k) * components.col(k);
      const auto values = sources() ? std::as_const(explained).data() : whole_.col(i).data();
      double all = 0;
      double beside = 0;
      for (const auto& [begin, length] : stretches) {
        const Eigen::Map<const Column> part(values + begin, length);
        all += part.squaredNorm();
        beside += (part - explained.segment(begin, length)).squaredNorm();
      }
      const double unit = outputs.deviation(varying_[i]);
      if (frames < components.rows())
        found.gain(varying_[i]) *= std::sqrt(all / static_cast<double>(frames));
      found.beside(varying_[i]) = unit * unit * beside / static_cast<double>(frames);
    }
    return found;
  }

  /// Turns a system of the components into one of the outputs.
  void restore(Lds<typename Dense::Scalar>& system, Levels own, double gain_floor) const {
    system.C = to_outputs(system.C);
    if (system.D.cols() > 0) system.D = to_outputs(system.D);
    system.offset = system.offset.size() > 0 ? Column(outputs.level + to_outputs(system.offset))
                                             : outputs.level;
    system.trend = outputs.slope;
    system.gain = std::move(own.gain);
    const Column noise = std::exchange(system.R, std::move(own.beside));
    for (Index i = 0; i < std::ssize(varying_); ++i) {
      const double unit = outputs.deviation(varying_[i]) * scale_;
      double variance = sources() ? noise(i) : 0;
      for (Index k = 0; !sources() && k < axes_.cols(); ++k)
        variance += axes_(i, k) * axes_(i, k) * noise(k);
      system.R(varying_[i]) += unit * unit * variance;
    }
    // Unless one is given, only an output that does not vary at all is raised to a floor.
    const double strongest = outputs.deviation.maxCoeff();
    const double nothing = 1e-12 * (strongest > 0 ? strongest : 1);
    for (double& gain : system.gain)
      gain = std::max(gain > 0 || gain_floor > 0 ? gain : nothing, gain_floor);
  }

 private:
  void find_axes(Index most) {
    // The variance that is left of a copy which was rounded to four digits, or to more.
    constexpr double rounding = 1e-8;
    const SymmetricEigen eigen = symmetric_eigen(gram<Dense>(components));
    const Index size = eigen.values.size();
    const double least = rounding * static_cast<double>(components.rows());
    Index rank = 1;
    while (rank < std::min(most, size) && eigen.values(size - 1 - rank) > least) ++rank;
    axes_.resize(components.cols(), rank);
    for (Index k = 0; k < rank; ++k) {
      const auto vector = eigen.vectors.col(size - 1 - k);
      auto axis = axes_.col(k);
      if (size < axes_.rows()) {
        for (Index i = 0; i < axes_.rows(); ++i) axis(i) = components.col(i).dot(vector);
      } else {
        axis = vector;
      }
      axis /= axis.norm();
    }
  }

  /// Replaces the first channels of frames [begin, end) by the components.
  template <Lane L>
  void project(Index begin, Index end) {
    const Index m = axes_.rows();
    const Index stride = components.rows();
    const double* const axes = axes_.data();
    Workspace work;
    L* const frame = work.take<L>(m);
    for (double* at = components.data() + begin; at < components.data() + end;
         at += lane_count<L>) {
      for (Index i = 0; i < m; ++i) frame[i] = simd::load<L>(at + i * stride) * (1 / scale_);
      for (Index k = 0, r = axes_.cols(); k < r; ++k) {
        L sum = frame[0] * axes[k * m];
        for (Index i = 1; i < m; ++i) sum += frame[i] * axes[k * m + i];
        simd::store(at + k * stride, sum);
      }
    }
  }

  Dense to_outputs(const Dense& rows) const {
    Dense result = Dense::Zero(outputs.level.size(), rows.cols());
    for (Index j = 0; j < rows.cols(); ++j) {
      for (Index i = 0; i < std::ssize(varying_); ++i) {
        double sum = 0;
        for (Index k = 0; k < axes_.cols(); ++k) sum += axes_(i, k) * rows(k, j);
        result(varying_[i], j) = outputs.deviation(varying_[i]) * scale_ * sum;
      }
    }
    return result;
  }

  std::vector<Index> varying_;
  double scale_ = 1;  // The varying channels are about this times `components` times `axes_`ᵀ.
  Dense axes_;
  Dense whole_;  // Those channels, if the components are fewer.
};

}  // namespace dynsurf::detail
