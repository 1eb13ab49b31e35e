#pragma once
/// @file
/// How much a patch moves as loose cloth does, and not as skin.
///
/// Skin is drawn over bones: it bends only as far as it stretches, and in the few ways that its
/// joints allow. Cloth hardly stretches, so it folds, and in many ways.

#include <dynsurf/core/detail/quantiles.hpp>
#include <dynsurf/surface/detail/looseness_weights.hpp>
#include <dynsurf/surface/patch_signals.hpp>

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <vector>

namespace dynsurf {

/// The columns of `Deformation::measures`. All are natural logarithms, of deviations in time.
inline constexpr std::array<std::string_view, 4> deformation_measures = {
    "irregularity",  // What a patch's and its neighbours' curvedness does beyond a joint's modes.
    "folding",       // The change of its curvedness, over that of its distances to its neighbours.
    "isometry",      // The same over the change of its area, as far as that exceeds skin's.
    "exactness"};    // How far its body's quietest part lies below the noise of any camera.

/// How looseness is measured. A model stores these. Lengths are on a body of area 1.
struct LoosenessOptions {
  Index joint_modes = 2;         ///< The principal components that a joint explains.
  double least_residual = 3e-4;  ///< What they leave is as good as none below this,
  double least_strain = 0.002;   ///< and so is a change of length or area.
  double usual_travel = 0.04;    ///< A body whose patches stray less from their mean place is calm,
  double calm_exponent = 0.6;    ///< and its irregularity is multiplied by this power of the ratio,
  double most_calm = 1.5;        ///< up to the exponential of this.
  double tracked_isometry = 0.25;  ///< Skin, and cloth on which a tracker slides, stay below this.
  double most_isometry = 2;        ///< What more there is counts up to here.
  double quiet_share = 0.1;        ///< The share of a body that is its quietest part.
  double camera_noise = 0.004;     ///< The least irregularity of that part, in a capture.
  double edge = 0.5;     ///< Pooling fades between patches whose log amplitudes differ so.
  double agreement = 4;  ///< The log odds that a patch gains if all its neighbours agree.
  /// The log odds of cloth for a unit of each measure, and last a constant. They are learnt from
  /// simulations.
  std::vector<double> weights{detail::looseness_weights.begin(), detail::looseness_weights.end()};

  /// @throws InvalidInput if one is out of range.
  void validate() const {
    require(joint_modes >= 0 && joint_modes <= 8, "a joint has ", joint_modes,
            " modes, not 0 to 8");
    for (const double size :
         {least_residual, least_strain, usual_travel, quiet_share, camera_noise}) {
      require(size >= 1e-9 && size <= 1, "an option of the looseness is ", size, ", not 1e-9 to 1");
    }
    for (const double size :
         {calm_exponent, most_calm, tracked_isometry, most_isometry, agreement}) {
      require(size >= 0 && size <= 20, "an option of the looseness is ", size, ", not 0 to 20");
    }
    require(edge >= 0.01 && edge <= 1000, "the edge of the looseness is ", edge,
            ", not 0.01 to 1000");
    require(
        weights.size() == deformation_measures.size() + 1 &&
            std::ranges::all_of(weights, [](double weight) { return std::abs(weight) <= 1000; }),
        "the looseness needs ", deformation_measures.size() + 1, " weights within 1000");
  }
};

/// How each patch deforms during some frames, pooled with the neighbours that deform as much.
struct Deformation {
  RowMatrix<float> measures;  ///< #P × `deformation_measures`.
  Vector<float> amplitudes;   ///< Per patch, the logarithm of the deviation of its log curvedness.
  Vector<float> looseness;    ///< Per patch, the log odds that it is cloth.
};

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
    Eigen::SelfAdjointEigenSolver<Matrix<double>> solver;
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
          left > 0
              ? solver.compute(covariance, Eigen::EigenvaluesOnly).eigenvalues().head(left).mean()
              : 0;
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

/// Measures frames [`begin`, `end`) of signals of the `CurvatureFeature`, best about two seconds.
/// The order of the frames, and so their rate, does not matter. `pooling` is from `neighbourhoods`.
/// @throws InvalidInput if the signals are of another feature, or an argument is out of range.
template <std::same_as<float> Scalar = float>
[[nodiscard]] Deformation measure_deformation(const PatchSignals& signals, Index begin, Index end,
                                              const Blend& pooling,
                                              const LoosenessOptions& options = {}) {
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
  found.looseness =
      detail::in_agreement(layout.patches.neighbours, found.looseness, options.agreement);
  return found;
}

namespace detail {

/// What a learner is given: the chances of cloth and of skin. They level off within each class, so
/// that a threshold between the classes stays near even odds, however lively its training cloth.
[[nodiscard]] inline RowMatrix<float> looseness_chances(const Vector<float>& looseness) {
  RowMatrix<float> chances(looseness.size(), 2);
  for (Index p = 0; p < looseness.size(); ++p) {
    chances(p, 0) = (1 + std::tanh(looseness[p] / 2)) / 2;
    chances(p, 1) = 1 - chances(p, 0);
  }
  return chances;
}

}  // namespace detail

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template Deformation measure_deformation<>(const PatchSignals&, Index, Index, const Blend&,
                                                  const LoosenessOptions&);
#endif

}  // namespace dynsurf
