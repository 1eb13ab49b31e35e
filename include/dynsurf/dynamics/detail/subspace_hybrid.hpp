#pragma once
/// @file
/// Hybrid models that are consistent under measurement noise: each mode gets a subspace fit to the
/// windows within its own intervals.

#include <dynsurf/dynamics/detail/autoregressive_intervals.hpp>
#include <dynsurf/dynamics/detail/fitted_system.hpp>
#include <dynsurf/dynamics/detail/reduced.hpp>
#include <dynsurf/dynamics/detail/signal_source.hpp>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// Fits a group of signals of one shape.
template <Real Scalar, DenseMatrix Dense>
class SubspaceHybrid {
 public:
  /// Spends the `signals`, which messages call by their `positions`.
  SubspaceHybrid(std::span<Dense> signals, std::span<const Index> positions,
                 const HybridOptions& options)
      : options_(options), whole_{{0, signals[0].rows()}}, models_(signals.size()) {
    const Index most = std::clamp<Index>((whole_[0].length - 1) / 2, 1, options.order);
    for (std::size_t i = 0; i < signals.size(); ++i) {
      reduced_.emplace_back(Standardised<Dense>(std::move(signals[i]), whole_, false,
                                                Precision::of<Scalar>(), positions[i]),
                            most);
    }
  }

  std::vector<HybridLds<Scalar>> fit() && {
    segment();
    std::vector<FitProblem> problems;
    for (Index i = 0; i < std::ssize(models_); ++i) pose(i, problems);
    std::vector<Realisation> fits = realise<Wide>(problems, false);
    for (Index i = 0, first = 0; i < std::ssize(models_); first += std::ssize(models_[i++].modes))
      assemble(i, std::span(fits).subspan(first, models_[i].modes.size()));
    return std::move(models_);
  }

 private:
  void segment() {
    clean_.resize(models_.size());
    for (Index r = 1; r <= options_.order; ++r) {
      std::vector<const Dense*> signals;
      std::vector<HybridLds<Scalar>*> models;
      for (std::size_t i = 0; i < models_.size(); ++i) {
        if (reduced_[i].components.cols() != r) continue;
        signals.push_back(&reduced_[i].components);
        models.push_back(&models_[i]);
      }
      if (signals.empty()) continue;
      const std::vector<bool> clean =
          segment_lanes<HybridLds<Scalar>, Dense>(signals, models, options_);
      for (std::size_t i = 0, lane = 0; i < models_.size(); ++i) {
        if (reduced_[i].components.cols() == r) clean_[i] = clean[lane++];
      }
    }
  }

  /// The frames of one mode.
  std::vector<Stretch> stretches(Index i, Index mode) const {
    std::vector<Stretch> found;
    for (const Interval& interval : models_[i].intervals) {
      if (interval.mode == mode) found.push_back({interval.begin, interval.duration()});
    }
    return found;
  }

  void pose(Index i, std::vector<FitProblem>& problems) const {
    const Dense& channels = reduced_[i].components;
    const Index modes = std::ssize(models_[i].modes);
    // The whole signal lends a mode what it lacks, so its length limits the order.
    const FitShape most = choose_shape(whole_, options_.order, channels.cols(), 0, 1);
    for (Index k = 0; k < modes; ++k) {
      const std::vector<Stretch> own = stretches(i, k);
      std::vector<Stretch> steps = own;  // The step into an interval is its mode's too.
      for (Stretch& stretch : steps) {
        if (stretch.begin > 0) stretch = {stretch.begin - 1, stretch.length + 1};
      }
      FitShape shape =
          choose_shape(steps, most.order, channels.cols(), 0, clean_[i] ? most.past : 0);
      if (shape.order < most.order) shape = most;
      if (clean_[i]) shape.future = shape.past;  // Regressing state on state is then best.
      const WindowMoments all(view_of(channels), whole_, shape.span());
      WindowMoments moments(view_of(channels), steps, shape.span());
      double power = 0;  // The whole signal's is 1.
      for (const auto& [begin, length] : own)
        power += channels.middleRows(begin, length).squaredNorm();
      moments.shrink(all, options_.shrinkage, power / static_cast<double>(count_windows(own, 1)));
      problems.push_back({shape, std::move(moments), reduced_[i].sources(), options_.max_radius});
    }
  }

  void assemble(Index i, std::span<Realisation> fits) {
    HybridLds<Scalar>& model = models_[i];
    const Dense& channels = reduced_[i].components;
    Index order = channels.cols();
    for (const Realisation& fit : fits) order = std::max(order, fit.system.order());
    model.order_lowered = order < options_.order;
    model.modes_lowered = std::ssize(fits) < options_.modes;
    if (options_.keep_order) order = options_.order;
    for (Index k = 0; Realisation & fit : fits) {
      to_observer_form(fit, order, options_.max_radius);
      // The modes share the offset, so g holds their own.
      Vector<typename Dense::Scalar> level(order);
      for (Index j = 0; j < order; ++j) level(j) = fit.system.offset(j % channels.cols());
      shift_state(fit, level);
      reduced_[i].restore(fit.system, reduced_[i].levels(stretches(i, k)), options_.gain_floor);
      if (fit.system.C.isZero(0)) fit.system.C(0, 0) = fit.system.gain(0);  // A constant signal.
      model.stabilised |=
          narrow_system(std::move(fit.system), model.modes[k++], options_.max_radius) ||
          fit.stabilised;
    }
    model.first_states.resize(order, std::ssize(model.intervals));
    for (Index j = 0; const Interval& interval : model.intervals) {
      model.first_states.col(j++) =
          observe_state(fits[interval.mode].observer, channels, interval.begin)
              .template cast<Scalar>();
    }
    summarise_timing(model);
  }

  const HybridOptions& options_;
  std::vector<Stretch> whole_;
  std::vector<HybridLds<Scalar>> models_;
  std::vector<Reduced<Dense>> reduced_;
  std::vector<bool> clean_;  // Whether a signal has too little noise to gain from a long past.
};

/// `fit_hybrid_all` under `FitMethod::subspace`.
template <Real Scalar, DenseMatrix Dense = Matrix<double>>
std::vector<HybridLds<Scalar>> fit_by_subspace(const SignalSource& source,
                                               const HybridOptions& options) {
  validate(options);
  // `Standardised` applies the limits of `Scalar`.
  return fit_by_lane_groups<double, HybridLds<Scalar>>(
      source, [&](std::span<Dense> signals, std::span<const Index> positions) {
        return SubspaceHybrid<Scalar, Dense>(signals, positions, options).fit();
      });
}

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template std::vector<HybridLds<double>> fit_by_subspace<double>(const SignalSource&,
                                                                       const HybridOptions&);
#endif

}  // namespace dynsurf::detail
