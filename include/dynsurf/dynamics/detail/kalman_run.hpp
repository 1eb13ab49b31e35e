#pragma once
/// @file
/// From the calls of kalman.hpp to the two halves of the filter.

#include <dynsurf/dynamics/detail/covariance.hpp>
#include <dynsurf/dynamics/detail/kalman_means.hpp>
#include <dynsurf/dynamics/detail/signal_source.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace dynsurf::detail {

/// @throws InvalidInput if the options do not fit the system, or `frames` of signal.
template <class System, class Options>
void validate_kalman(const System& system, const Options& options, Index frames) {
  const Index n = system.order();
  const auto& inputs = options.inputs;
  require(inputs.cols() == system.inputs() && (inputs.cols() == 0 || inputs.rows() == frames),
          "the inputs are ", inputs.rows(), " x ", inputs.cols(), " but must be ", frames, " x ",
          system.inputs());
  require(inputs.allFinite(), "the inputs hold a NaN or an infinity");
  require(options.first_mean.size() == 0 ||
              (options.first_mean.size() == n && options.first_mean.allFinite()),
          "first_mean must be empty or hold ", n, " finite values");
  const auto& covariance = options.first_covariance;
  require(covariance.size() == 0 || (covariance.rows() == n && covariance.cols() == n),
          "first_covariance is ", covariance.rows(), " x ", covariance.cols(),
          " but must be empty or ", n, " x ", n);
}

/// Runs signals that share their gains, a lane each.
template <Lane L, class System, DenseMatrix Dense, class Estimate>
void run_lanes(const System& system, const Prior& prior, const View& inputs,
               std::span<const Dense> signals, bool smooth, const std::vector<Estimate*>& results) {
  const KalmanGains<System> gains(system, prior.covariance, view_of(signals[0]));
  KalmanMeans<L, System> means(system, gains);
  for (Index lane = 0; lane < std::ssize(signals); ++lane)
    means.values.set(lane, view_of(signals[lane]));
  const L likelihood = means.filter(prior.mean, inputs);
  if (smooth) means.smooth();
  const decltype(Estimate::covariances) covariances(smooth ? gains.smooth() : gains.filtered);
  for (Index lane = 0; lane < std::ssize(signals); ++lane) {
    means.states.get(lane, results[lane]->states);
    means.values.get(lane, results[lane]->innovations);
    results[lane]->covariances = covariances;
    results[lane]->log_likelihood = get_lane(likelihood, lane);
  }
}

/// Filters or smooths each signal. Those of one length and without gaps share SIMD lanes.
template <class Estimate, class System, class Options>
std::vector<Estimate> run_kalman(const System& system, const SignalSource& source,
                                 const Options& options, bool smooth) {
  using Dense = decltype(System::A);
  system.validate();
  for (Index i = 0; i < source.size(); ++i) {
    require(source.shapes[i].second == system.outputs(), "signal ", i, " has ",
            source.shapes[i].second, " outputs, but the system has ", system.outputs());
    validate_kalman(system, options, source.shapes[i].first);
  }
  if (source.size() == 0) return {};
  covariance_root(system.Q);
  if (options.first_covariance.size() > 0)
    covariance_root(options.first_covariance, "first_covariance");
  Workspace work;
  const View inputs = view_of(options.inputs);
  Prior prior{work.copy(options.first_mean), work.copy(options.first_covariance)};
  if (prior.mean.rows == 0 || prior.covariance.rows == 0) {
    const Prior usual = default_prior(work, system, inputs);
    prior = {prior.mean.rows > 0 ? prior.mean : usual.mean,
             prior.covariance.rows > 0 ? prior.covariance : usual.covariance};
  }
  std::vector<Estimate> results(source.size());
  for_each_lane_group(source, [&](std::span<const Index> group) {
    std::vector<Dense> whole;
    std::vector<Estimate*> places;
    for (const Index i : group) {
      Dense signal = source.read(i);
      const bool gaps = !std::isfinite(signal.sum());
      for (Index k = 0; gaps && k < signal.size(); ++k) {
        require(!std::isinf(signal(k)), "signal ", i, " is ", signal(k), " at frame ",
                k % signal.rows(), ", output ", k / signal.rows(), ", but must be finite or NaN");
      }
      if (gaps || group.size() == 1) {
        run_lanes<double, System, Dense, Estimate>(system, prior, inputs, {&signal, 1}, smooth,
                                                   {&results[i]});
        continue;
      }
      whole.push_back(std::move(signal));
      places.push_back(&results[i]);
    }
    if (!whole.empty())
      run_lanes<Wide, System, Dense>(system, prior, inputs, whole, smooth, places);
  });
  return results;
}

/// The outputs that the states of frames `first` onward stand for, and their variances.
template <class Prediction, class System, class Estimate, DenseMatrix Dense>
Prediction predict_outputs(const System& system, const Estimate& estimate, const Dense& inputs,
                           Index first) {
  const Index frames = estimate.states.rows() - first;
  Prediction result{Dense(frames, system.outputs()), Dense(frames, system.outputs())};
  for (Index i = 0, t = first; i < frames; ++i, ++t) {
    auto mean = result.mean.row(i).transpose();
    mean = system.offset + system.C.lazyProduct(estimate.states.row(t).transpose());
    if (system.inputs() > 0) mean += system.D.lazyProduct(inputs.row(t).transpose());
    if (system.trend.size() > 0) mean += system.trend * static_cast<double>(t);
    if (i > 0 && estimate.covariances[t].data() == estimate.covariances[t - 1].data()) {
      result.variance.row(i) = result.variance.row(i - 1);
    } else {
      result.variance.row(i) = system.R + system.C.lazyProduct(estimate.covariances[t])
                                              .cwiseProduct(system.C)
                                              .rowwise()
                                              .sum()
                                              .cwiseMax(0);
    }
  }
  return result;
}

}  // namespace dynsurf::detail
