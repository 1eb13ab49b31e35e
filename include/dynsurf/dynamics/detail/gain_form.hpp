#pragma once
/// @file
/// Systems as `GainDistance` reads them.

#include <dynsurf/dynamics/detail/stationary.hpp>
#include <dynsurf/dynamics/detail/subspace_distance.hpp>

#include <cmath>
#include <vector>

namespace dynsurf::detail {

template <Real Scalar>
struct GainForm {
  SubspaceForm<Scalar> dynamics;  ///< Empty when the Martin term has no weight.
  FlatSystem<Scalar> levels;      ///< The logarithms of the gains; then any gains and means.
};

template <Real Scalar>
struct GainPack {
  LanePack<Scalar> dynamics;
  LanePack<Scalar> levels;
};

template <Real Scalar>
GainForm<Scalar> gain_form(const Lds<Scalar>& system, bool with_dynamics, bool with_means) {
  const Index m = system.outputs();
  GainForm<Scalar> form{with_dynamics ? subspace_form<Scalar>(system) : SubspaceForm<Scalar>(),
                        {0, m, {}}};
  std::vector<Scalar>& values = form.levels.values;
  values.reserve((with_means ? 3 : 1) * m);
  Scalar sum = 0;
  for (const Scalar gain : system.gain) sum += values.emplace_back(std::log(gain));
  if (m == 0 || system.gain.size() != m || !std::isfinite(sum) || with_means) system.validate();
  if (with_means) {
    Workspace work;
    const Panel means = stationary_outputs(work, system);
    values.insert(values.end(), system.gain.data(), system.gain.data() + m);
    for (Index k = 0; k < m; ++k) values.push_back(static_cast<Scalar>(means(k, 0)));
  }
  return form;
}

/// The weighted terms of the gains and the means, between one system and each lane of others.
template <Real Scalar>
class LevelTerms {
 public:
  LevelTerms(const FlatSystem<Scalar>& one, double gain_weight, double mean_weight)
      : own_(one.values.data()),
        m_(one.outputs),
        gain_weight_(static_cast<Scalar>(gain_weight / static_cast<double>(m_))),
        mean_weight_(static_cast<Scalar>(mean_weight / static_cast<double>(m_))) {}

  template <Lane L>
  [[nodiscard]] L operator()(const L* many) const {
    L gains(0);
    for (Index k = 0; k < m_; ++k) gains += (many[k] - own_[k]) * (many[k] - own_[k]);
    if (mean_weight_ == 0) return gains * gain_weight_;
    L means(0);
    for (Index k = m_; k < 2 * m_; ++k) {
      const L gap = (many[m_ + k] - own_[m_ + k]) / (many[k] + own_[k]);
      means += gap * gap;
    }
    return gains * gain_weight_ + means * mean_weight_;
  }

 private:
  const Scalar* own_;
  Index m_;
  Scalar gain_weight_;
  Scalar mean_weight_;
};

#ifdef DYNSURF_SEPARATE_COMPILATION
extern template GainForm<double> gain_form(const Lds<double>&, bool, bool);
#endif

}  // namespace dynsurf::detail
