#pragma once
/// @file
/// How `measure_deformation` takes its measures, and weighs them.

#include <dynsurf/core/detail/quantiles.hpp>
#include <dynsurf/core/detail/symmetric_eigen.hpp>
#include <dynsurf/surface/looseness.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace dynsurf {
namespace detail {

/// The logarithms of one patch's deviations in time.
struct PatchDeviations {
  enum : std::uint8_t { amplitude, residual, strain, dilation, travel, count };
};

template <Real Scalar>
[[nodiscard]] RowMatrix<Scalar> patch_deviations(const PatchSignals& signals, Index begin,
                                                 Index frames, const LoosenessOptions& options) {
  using Samples = Eigen::Array<Scalar, Eigen::Dynamic, 1>;
  const auto series = [&](const RowMatrix<Scalar>& of, Index p, Index output = 0) {
    return Eigen::Map<const Samples>(&of(p, output * signals.frames() + begin), frames);
  };
  const auto variance = [](const Samples& values) {
    return (values - values.mean()).square().mean();
  };
  const auto relative = [&](const Samples& values) {
    return variance(values) / (values.mean() * values.mean() + std::numeric_limits<Scalar>::min());
  };
  const auto log_deviation = [](double power, double floor) {
    return static_cast<Scalar>(std::log(std::sqrt(std::max(power, 0.0)) + floor));
  };
  const Index count = signals.layout.size();
  Matrix<Scalar> centred(frames, count);
  for (Index p = 0; p < count; ++p)
    centred.col(p) = series(signals.values, p) - series(signals.values, p).mean();

  RowMatrix<Scalar> found(count, PatchDeviations::count);
  parallel_chunks(count, 64, [&](Index first, Index last) {
    Matrix<double> covariance;
    Samples lengths;
    for (Index p = first; p < last; ++p) {
      const std::span<const int> around = signals.layout.patches.neighbours[p];
      const Index size = std::ssize(around) + 1;
      const auto member = [&](Index i) { return centred.col(i == 0 ? p : around[i - 1]); };
      covariance.resize(size, size);
      for (Index i = 0; i < size; ++i) {
        for (Index j = 0; j <= i; ++j)
          covariance(i, j) = member(i).dot(member(j)) / static_cast<Scalar>(frames);
      }
      const Index left = size - options.joint_modes;
      const double residual =
          left > 0 ? symmetric_eigen(covariance, false).values.head(left).mean() : 0;
      double strain = 0;
      for (const int q : around) {
        const auto along = [&](Index axis) {
          return series(signals.positions, q, axis) - series(signals.positions, p, axis);
        };
        lengths = (along(0).square() + along(1).square() + along(2).square()).sqrt();
        strain += relative(lengths) / static_cast<double>(around.size());
      }
      double travel = 0;
      for (Index axis = 0; axis < 3; ++axis) travel += variance(series(signals.positions, p, axis));
      found(p, PatchDeviations::amplitude) =
          log_deviation(covariance(0, 0), options.least_residual);
      found(p, PatchDeviations::residual) = log_deviation(residual, options.least_residual);
      found(p, PatchDeviations::strain) = log_deviation(strain, options.least_strain);
      found(p, PatchDeviations::dilation) =
          log_deviation(relative(series(signals.areas, p)), options.least_strain);
      found(p, PatchDeviations::travel) = log_deviation(travel, options.least_residual);
    }
  });
  return found;
}

/// `pooling`, faded between patches whose `guides` differ: a bilateral filter. It keeps a skirt's
/// motion off the knee beside it.
template <Real Scalar>
[[nodiscard]] Blend edge_preserving(const Blend& pooling, const Vector<Scalar>& guides,
                                    double edge) {
  return make_blend(pooling.rows(), pooling.cols(), [&](int p, BlendRow& pairs) {
    for (Blend::InnerIterator entry(pooling, p); entry; ++entry) {
      const auto gap = static_cast<Scalar>((guides[entry.col()] - guides[p]) / edge);
      pairs.emplace_back(entry.col(), entry.value() * std::exp(-gap * gap / 2));
    }
  });
}

/// The log odds of cloth that all of a body's `patches` have in excess.
///
/// A rough reconstruction, or sparse frames, lift them all. That shows where the quietest part is
/// in doubt, though far below the rest; cloth that folds without stretching is never taken for that
/// part. And the weights give doubt to cloth, which only a body that shows some deserves.
template <class = void>
[[nodiscard]] double excess_odds(const PatchLayout& layout, std::span<const int> patches,
                                 const Deformation& found, const LoosenessOptions& options) {
  std::vector<double> areas, odds, if_skin;
  for (const int p : patches) {
    areas.push_back(patch_weight(layout, p));
    odds.push_back(found.looseness[p]);
    if_skin.push_back(found.measures(p, 2) > options.tracked_isometry ? options.sure_cloth
                                                                      : odds.back());
  }
  const double quiet = weighted_quantile(if_skin, areas, options.skin_share);
  const double errors = std::min({quiet + options.usual_skin,
                                  weighted_quantile(odds, areas, 0.5) - options.usual_cloth,
                                  2 * (options.sure_cloth - quiet)});
  const double lively = weighted_quantile(odds, areas, 1 - options.skin_share);
  return std::max({0.0, errors, std::min(options.usual_cloth - lively, options.bare_odds)});
}

/// The mean field of an Ising model: each patch's log `odds`, moved towards its neighbours' class.
template <Real Scalar>
[[nodiscard]] Vector<Scalar> in_agreement(const IndexLists& neighbours, const Vector<Scalar>& odds,
                                          double agreement) {
  constexpr int rounds = 10;
  Vector<Scalar> agreed = odds;
  for (int round = 0; round < rounds; ++round) {
    const Vector<Scalar> spins = (agreed.array() / 2).tanh();
    for (Index p = 0; p < odds.size(); ++p) {
      agreed[p] = odds[p];
      for (const int q : neighbours[p])
        agreed[p] +=
            static_cast<Scalar>(agreement / static_cast<double>(neighbours[p].size())) * spins[q];
    }
  }
  return agreed;
}

}  // namespace detail

template <std::same_as<float> Scalar>
Deformation measure_deformation(const PatchSignals& signals, Index begin, Index end,
                                const Blend& pooling, const LoosenessOptions& options) {
  using Column = detail::PatchDeviations;
  const PatchLayout& layout = signals.layout;
  const Index count = layout.size();
  options.validate();
  require(signals.feature.name == CurvatureFeature::name, "looseness needs the feature '",
          CurvatureFeature::name, "', not '", signals.feature.name, "'");
  require(begin >= 0 && begin + 2 <= end && end <= signals.frames(), "there are no frames ", begin,
          " to ", end, " among ", signals.frames());
  require(pooling.rows() == count && pooling.cols() == count, "the pooling is not of ", count,
          " patches");
  const RowMatrix<Scalar> own =
      detail::patch_deviations<Scalar>(signals, begin, end - begin, options);
  const RowMatrix<Scalar> smooth = blended(pooling, own);
  const Vector<Scalar> guides = (own.col(Column::amplitude) + smooth.col(Column::amplitude)) / 2;
  const RowMatrix<Scalar> pooled =
      blended(detail::edge_preserving(pooling, guides, options.edge), own);

  Deformation found{RowMatrix<Scalar>::Zero(count, deformation_measures.size()),
                    pooled.col(Column::amplitude), Vector<Scalar>(count)};
  for (Index p = 0; p < count; ++p) {
    const double isometry =
        found.amplitudes[p] - pooled(p, Column::dilation) - options.tracked_isometry;
    found.measures(p, 0) = pooled(p, Column::residual);
    found.measures(p, 1) = found.amplitudes[p] - pooled(p, Column::strain);
    found.measures(p, 2) = static_cast<Scalar>(std::clamp(isometry, 0.0, options.most_isometry));
  }
  for (Index body = 0; body < layout.bodies.size(); ++body) {
    std::vector<double> areas;
    std::vector<double> residuals;
    double travel = 0;
    for (const int p : layout.bodies[body]) {
      travel += areas.emplace_back(detail::patch_weight(layout, p)) * own(p, Column::travel);
      residuals.push_back(smooth(p, Column::residual));
    }
    travel /= std::reduce(areas.begin(), areas.end());
    const double calm = std::clamp(
        options.calm_exponent * (std::log(options.usual_travel) - travel), 0.0, options.most_calm);
    const double quiet = detail::weighted_quantile(residuals, areas, options.quiet_share) + calm;
    for (const int p : layout.bodies[body]) {
      found.measures(p, 0) += static_cast<Scalar>(calm);
      found.measures(p, 3) =
          static_cast<Scalar>(std::clamp(std::log(options.camera_noise) - quiet, 0.0, 1.0));
    }
  }
  for (Index p = 0; p < count; ++p) {
    const Scalar* const row = &found.measures(p, 0);
    found.looseness[p] = static_cast<Scalar>(std::inner_product(
        row, row + found.measures.cols(), options.weights.begin(), options.weights.back()));
  }
  for (Index body = 0; body < layout.bodies.size(); ++body) {
    const double excess = detail::excess_odds(layout, layout.bodies[body], found, options);
    for (const int p : layout.bodies[body]) found.looseness[p] -= static_cast<Scalar>(excess);
  }
  found.looseness =
      detail::in_agreement(layout.patches.neighbours, found.looseness, options.agreement);
  return found;
}

}  // namespace dynsurf
