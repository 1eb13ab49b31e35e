#pragma once
/// @file
/// `identify` under `FitMethod::subspace`, from recordings to results.

#include <dynsurf/dynamics/detail/em.hpp>
#include <dynsurf/dynamics/detail/fitted_system.hpp>
#include <dynsurf/dynamics/detail/reduced.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace dynsurf::detail {

template <class Options>
void validate_identify(const Options& options) {
  require(options.order.value_or(1) >= 1 && options.order.value_or(1) <= 256, "order is ",
          options.order.value_or(1), " but must be at least 1 and at most 256");
  require(options.max_order >= 1 && options.max_order <= 256, "max_order is ", options.max_order,
          " but must be at least 1 and at most 256");
  const double radius = options.max_radius.value_or(0.5);
  require(radius > 0 && radius < 1, "max_radius is ", radius, " but must lie between 0 and 1");
  require(options.gain_floor >= 0 && std::isfinite(options.gain_floor), "gain_floor is ",
          options.gain_floor, " but must be finite and at least 0");
  require(options.horizon >= 0 && options.horizon <= 256, "horizon is ", options.horizon,
          " but must be at least 0 and at most 256");
  require(options.max_iterations >= 0 && options.tolerance >= 0,
          "max_iterations and tolerance are ", options.max_iterations, " and ", options.tolerance,
          " but must be at least 0");
}

/// Fits recordings of one shape side by side. `Result` is `Identified<double>`.
template <class Result, class Options, DenseMatrix Dense = Matrix<double>>
class SubspaceIdentifier {
 public:
  SubspaceIdentifier(const Options& options, const Precision& precision)
      : options_(options),
        precision_(precision),
        order_(options.order.value_or(options.max_order)) {}

  using Read = std::function<Recording<Dense>(Index)>;

  /// Fits what `read` gives for each of `names`, which appear in messages.
  std::vector<Result> operator()(std::span<const Index> names, const Read& read) const {
    std::vector<bool> gaps;
    std::vector<Result> results = fit(names, read, gaps);
    for (Index i = 0; i < std::ssize(results); ++i) {
      Result& result = results[i];
      if (gaps[i] || options_.refine) refine(result, read(names[i]), names[i], gaps[i]);
      result.order_lowered = options_.order && result.system.order() < order_;
      pad(result, options_.keep_order ? order_ : 1);
    }
    return results;
  }

  /// The frames cannot tell a pole that is nearer to the circle than this from one on it.
  double max_radius(Index frames) const {
    return options_.max_radius.value_or(
        std::clamp(1 - 1 / static_cast<double>(frames), 0.99, 0.9999));
  }

 private:
  using Column = Vector<typename Dense::Scalar>;

  /// What is kept of a recording while the lanes work, so that the next can reuse its memory.
  struct Summary {
    Reduced<Dense>
        reduced;  // Its components, with the inputs beside them, in the first frames only.
    typename Reduced<Dense>::Levels levels{};
    std::optional<Standardised<Dense>> inputs{};
  };

  FitProblem summarise(Recording<Dense> data, Index name, std::vector<Summary>& summaries) const {
    // Beyond these, more components add more noise to the regression than they tell of the state.
    constexpr Index most_components = 16;
    constexpr Index frames_per_component = 8;
    const Index frames = data.outputs.rows();
    const Index k = data.inputs.cols();
    require(count_windows(data.trials, 2) > 0 && data.outputs.cols() > 0, "signal ", name, " has ",
            frames, " frames of ", data.outputs.cols(),
            " outputs, but needs at least 2 frames of 1 in a row");
    // What looks like a trend may be the answer to an input.
    Standardised<Dense> outputs(std::move(data.outputs), data.trials,
                                k > 0 ? options_.trend.value_or(false) : options_.trend, precision_,
                                name);
    const Index most = std::clamp<Index>(
        (frames - 1) / 2, 1,
        std::max(order_, std::min(most_components, frames / frames_per_component)));
    Summary& summary = summaries.emplace_back(Summary{{std::move(outputs), most}});
    summary.levels = summary.reduced.levels(data.trials);
    Dense& channels = summary.reduced.components;
    const FitShape shape = choose_shape(data.trials, order_, channels.cols(), k, options_.horizon);
    if (k > 0) {
      const auto& inputs = summary.inputs.emplace(std::move(data.inputs), data.trials, false,
                                                  Precision::of<double>(), name, "input");
      require(!inputs.gaps, "the inputs hold a NaN, but only outputs may be missing");
      channels.conservativeResize(Eigen::NoChange, shape.channels());
      channels.rightCols(k) = inputs.values;
    }
    FitProblem problem{shape, WindowMoments(view_of(channels), data.trials, shape.span()),
                       summary.reduced.sources(), max_radius(frames)};
    channels = Dense(channels.topRows(std::min(shape.future, data.trials[0].length)));
    return problem;
  }

  std::vector<Result> fit(std::span<const Index> names, const Read& read,
                          std::vector<bool>& gaps) const {
    std::vector<Summary> summaries;
    std::vector<FitProblem> problems;
    std::vector<Result> results;
    summaries.reserve(names.size());  // The problems point into them.
    problems.reserve(names.size());
    results.reserve(names.size());
    for (const Index name : names) problems.push_back(summarise(read(name), name, summaries));
    const auto solver = names.size() == 1 ? realise<double> : realise<Wide>;
    for (Index i = 0; Realisation & found : solver(problems, !options_.order)) {
      Summary& summary = summaries[i];
      gaps.push_back(summary.reduced.outputs.gaps);
      if (!summary.inputs) absorb_offset(found, problems[i]);
      ++i;
      Column first = observe_state(found.observer, summary.reduced.components, 0);
      summary.reduced.restore(found.system, std::move(summary.levels), options_.gain_floor);
      if (summary.inputs) restore_inputs(found.system, *summary.inputs);
      results.push_back({std::move(found.system), std::move(first), found.stabilised, false,
                         std::move(found.singular_values), std::move(found.bic)});
    }
    return results;
  }

  /// The offset is to be the signal's mean, so the state takes up what it can of the rest.
  static void absorb_offset(Realisation& found, const FitProblem& problem) {
    const Index r = problem.shape.outputs;
    const Index present = problem.shape.past * problem.shape.channels();
    Workspace work;
    const Panel covariance = work.zeros(r, r);
    for (Index j = 0; j < r; ++j) {
      for (Index i = j; i < r; ++i)
        covariance(i, j) = problem.moments.covariance(present + i, present + j);
      covariance(j, j) += Regularisation::floor;
    }
    const Panel white = Cholesky(work, covariance).inverse;
    const Panel offset = product(work, white, view_of(found.system.offset));
    const Panel seen = product(work, white, view_of(found.system.C));
    Column shift(seen.cols);
    for (Index j = 0; j < seen.cols; ++j) shift(j) = inner(column(seen, j), offset);
    shift_state(found, shift);
  }

  static void restore_inputs(Lds<typename Dense::Scalar>& system,
                             const Standardised<Dense>& inputs) {
    for (Index j = 0; j < system.inputs(); ++j) {
      const double unit = inputs.deviation(j) > 0 ? 1 / inputs.deviation(j) : 0;
      system.g -= (system.B.col(j) *= unit) * inputs.level(j);
      system.offset -= (system.D.col(j) *= unit) * inputs.level(j);
    }
  }

  static void pad(Result& result, Index order) {
    const Index n = result.system.order();
    if (order <= n) return;
    add_idle_states(result.system, order, result.system.gain);
    result.first_state.conservativeResize(order);
    result.first_state.tail(order - n).setZero();
  }

  void maximise(Result& result, const Recording<Dense>& data) const {
    EmRun run = maximise_likelihood(result.system, data, options_.max_iterations,
                                    options_.tolerance, max_radius(data.outputs.rows()));
    if (run.log_likelihoods.size() > 1) result.stabilised = run.stabilised;
    result.log_likelihoods = std::move(run.log_likelihoods);
    result.converged = run.converged;
  }

  /// Gaps were taken for the mean, which adds noise and can hide weak modes. So the first fit fills
  /// them for a second, and the one with the better BIC wins.
  void refine(Result& result, const Recording<Dense>& data, Index name, bool gaps) const {
    if (result.system.order() == 0) return;
    maximise(result, data);
    if (gaps) {
      Recording<Dense> filled = data;
      Expectations<Dense> expected(result.system, data);
      const Panel explained = expected.explained();
      for (Index j = 0; j < explained.rows; ++j) {
        for (Index t = 0; t < explained.cols; ++t) {
          if (std::isnan(data.outputs(t, j))) filled.outputs(t, j) = explained(j, t);
        }
      }
      std::vector<bool> none;
      Result second = std::move(fit({&name, 1}, [&](Index) { return filled; }, none)[0]);
      if (second.system.order() > 0) {
        second.system.gain = result.system.gain;
        maximise(second, data);
        if (bic(second, data) < bic(result, data)) result = std::move(second);
      }
    }
    result.first_state = Expectations<Dense>(result.system, data).first_state();
  }

  double bic(const Result& result, const Recording<Dense>& data) const {
    const auto& system = result.system;
    const Index unknowns =
        (options_.order ? 0 : system.order() * (2 * system.outputs() + system.inputs())) +
        system.trend.size();
    return static_cast<double>(unknowns) * std::log(data.outputs.rows()) -
           2 * result.log_likelihoods.back();
  }

  const Options& options_;
  Precision precision_;
  Index order_;
};

}  // namespace dynsurf::detail
