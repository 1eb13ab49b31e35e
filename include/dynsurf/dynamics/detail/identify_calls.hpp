#pragma once
/// @file
/// From the calls of identify.hpp to the method that they ask for.

#include <dynsurf/dynamics/detail/component_fit.hpp>
#include <dynsurf/dynamics/detail/subspace_identify.hpp>

#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// The rows of all signals of `source`, one below another.
template <DenseMatrix Dense>
Dense stack(const SignalSource& source, const char* noun) {
  Index frames = 0;
  for (const auto& [rows, cols] : source.shapes) {
    require(cols == source.shapes[0].second, "one trial has ", cols, noun, ", but the first has ",
            source.shapes[0].second);
    frames += rows;
  }
  Dense all(frames, source.size() > 0 ? source.shapes[0].second : 0);
  for (Index i = 0, begin = 0; i < source.size(); begin += source.shapes[i++].first) {
    all.middleRows(begin, source.shapes[i].first) = source.read(i);
  }
  return all;
}

/// Fits the recordings that `read` gives for `names`, and passes on the results in `Scalar`.
template <Real Scalar, template <Real> class Result, class Options, class Read>
void identify_group(std::span<const Index> names, const Read& read, Index frames,
                    const Options& options, std::vector<Result<Scalar>>& results) {
  const SubspaceIdentifier<Result<double>, Options> identifier(options, Precision::of<Scalar>());
  const double max_radius = identifier.max_radius(frames);
  for (Index i = 0; Result<double> & fit : identifier(names, read)) {
    Result<Scalar>& result = results[names[i++]];
    if constexpr (std::same_as<Scalar, double>) {
      result = std::move(fit);
    } else {
      result = {{},
                fit.first_state.template cast<Scalar>(),
                fit.stabilised,
                fit.order_lowered,
                std::move(fit.singular_values),
                std::move(fit.bic),
                std::move(fit.log_likelihoods),
                fit.converged};
      result.stabilised |= narrow_system(std::move(fit.system), result.system, max_radius);
    }
  }
}

/// A system for each signal.
template <Real Scalar, template <Real> class Result, class Options,
          DenseMatrix Dense = Matrix<double>>
std::vector<Result<Scalar>> identify_each(const SignalSource& source, const Options& options) {
  validate_identify(options);
  std::vector<Result<Scalar>> results(source.size());
  if (options.method == FitMethod::subspace) {
    const std::function read = [&](Index i) {
      return Recording<Dense>{source.read(i), {}, {{0, source.shapes[i].first}}};
    };
    for_each_lane_group(source, [&](std::span<const Index> group) {
      identify_group(group, read, source.shapes[group[0]].first, options, results);
    });
    return results;
  }
  require(!options.refine && !options.trend.value_or(false),
          "principal components can neither be refined nor have a trend");
  HybridOptions one_mode{
      .modes = 1, .keep_order = options.keep_order, .gain_floor = options.gain_floor};
  one_mode.order = options.order.value_or(one_mode.order);
  one_mode.max_radius = options.max_radius.value_or(one_mode.max_radius);
  for (Index i = 0; HybridLds<Scalar> & model : fit_by_components<Scalar>(source, one_mode)) {
    results[i++] = {std::move(model.modes[0]), model.first_states, model.stabilised,
                    model.order_lowered};
  }
  return results;
}

/// One system for all `trials`, each of which has its `inputs` if there are any.
template <Real Scalar, template <Real> class Result, class Options,
          DenseMatrix Dense = Matrix<double>>
Result<Scalar> identify_together(const SignalSource& trials, const SignalSource& inputs,
                                 const Options& options) {
  validate_identify(options);
  require(options.method == FitMethod::subspace,
          "principal components can be fitted to neither trials nor inputs");
  require(trials.size() > 0 && (inputs.size() == 0 || inputs.size() == trials.size()), "there are ",
          trials.size(), " trials and ", inputs.size(), " sets of inputs");
  std::vector<Stretch> stretches;
  for (Index i = 0, begin = 0; i < trials.size(); begin += trials.shapes[i++].first) {
    const Index frames = trials.shapes[i].first;
    require(frames > 0, "trial ", i, " has no frames");
    if (inputs.size() > 0)
      require(inputs.shapes[i].first == frames, "trial ", i, " has ", frames,
              " frames, but its inputs have ", inputs.shapes[i].first);
    stretches.push_back({begin, frames});
  }
  const std::function read = [&](Index /*only*/) {
    return Recording<Dense>{stack<Dense>(trials, " outputs"), stack<Dense>(inputs, " inputs"),
                            stretches};
  };
  std::vector<Result<Scalar>> results(1);
  const Index only = 0;
  identify_group({&only, 1}, read, count_windows(stretches, 1), options, results);
  return std::move(results[0]);
}

}  // namespace dynsurf::detail
