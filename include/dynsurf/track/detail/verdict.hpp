#pragma once
/// @file
/// Whether a fit is to be doubted or given up, and why.

#include <dynsurf/track/detail/registration.hpp>

#include <cmath>
#include <string>

namespace dynsurf::detail::tracking {

/// What the fits to the last frames were like. A visual hull is never met as closely as a scan, and
/// a prop that is fused to the subject is never explained, so a fit is judged against these.
class FitHistory {
 public:
  /// A running mean of `Registered::noise`.
  [[nodiscard]] float noise() const { return noise_; }

  /// Takes note of a frame that was not lost.
  void add(const Registered& fit, float area) {
    constexpr float new_share = 0.3F;  // The running means span about three frames.
    const float rate = known_ ? new_share : 1;
    noise_ += rate * (fit.noise - noise_);
    distance_ += rate * (fit.misfit.distance - distance_);
    strain_ += rate * (fit.misfit.strain - strain_);
    unexplained_ += rate * (fit.misfit.unexplained - unexplained_);
    area_ = area;
    known_ = true;
  }

  /// Why a frame of this area is not even tried, or nothing. Patches can be squeezed onto a part of
  /// the subject and seem to fit.
  [[nodiscard]] std::string unusable(const Scan& scan, float area, float template_area) const {
    if (scan.pieces.empty()) return "nothing was reconstructed";
    if (area > least_area * std::min(area_, body_area)) return {};
    return concat(
        "the frame holds ",
        percent(area > 0 ? area / template_area : scan.pieces[0].totals.area / template_area),
        " of the template's area");
  }

  /// Why a fit is not to be trusted, or nothing.
  [[nodiscard]] std::string failure(const Registered& fit) const {
    const Misfit& misfit = fit.misfit;
    if (misfit.stray > most_stray) {
      return concat(percent(misfit.stray), " of the template is far from the frame");
    }
    if (misfit.unexplained > most_unexplained) {
      return "most of the frame is not the template's shape or size";
    }
    if (misplaced(fit, 1)) {
      return concat("a part is misplaced: ", percent(misfit.unexplained),
                    " of the frame is left uncovered, and ", percent(fit.unsupported),
                    " of the template has no surface of its own");
    }
    if (misfit.strain > most_strain || misfit.stretch > most_stretch) {
      return "the template is stretched or twisted to cover the frame";
    }
    if (known_ && fit.noise > (fit.unsupported > forearm ? usual_ratio : most_noise_ratio) *
                                  std::max(noise_, clean_noise)) {
      return "the shapes agree much less than in the frames before";
    }
    return {};
  }

  /// Whether another start might do better.
  [[nodiscard]] bool in_doubt(const Registered& fit) const {
    const Misfit& misfit = fit.misfit;
    return misplaced(fit, 0.5F) || misfit.unexplained > unexplained_ + least_uncovered() ||
           misfit.distance > usual_ratio * distance_ + least_uncovered() * reach ||
           misfit.strain > strain_ + sudden_strain ||
           (known_ && fit.noise > usual_ratio * std::max(noise_, clean_noise)) ||
           !failure(fit).empty();
  }

 private:
  // Shares of a body's area.
  static constexpr float hand = 0.006F;      // What of a misplaced hand is out of reach.
  static constexpr float forearm = 0.015F;   // What of a misplaced forearm finds no surface.
  static constexpr float phantom = 0.15F;    // Times the squared noise.
  static constexpr float least_area = 0.7F;  // Holes and touching limbs hide less than the rest.
  static constexpr float most_stray = 0.1F;  // A scan may have holes.
  static constexpr float most_unexplained = 0.6F;  // More is no prop.
  // In patch widths. A dancer's skirt reaches 0.25 on average, and stretches by 0.9 in one place.
  static constexpr float most_strain = 0.55F, most_stretch = 1.6F;
  static constexpr float clean_noise = 0.115F;  // Units: what a right fit leaves on a clean scan.
  static constexpr float most_noise_ratio = 1.8F;

  static constexpr float usual_ratio = 1.3F;     // Right fits vary less from frame to frame,
  static constexpr float sudden_strain = 0.08F;  // and their strain grows by less.

  /// The share of a frame that a right fit may leave uncovered: a hull's phantom volumes come and
  /// go.
  [[nodiscard]] float least_uncovered() const { return hand + phantom * noise_ * noise_; }

  /// Whether some of the frame is uncovered while some of the template has nowhere to be. A prop
  /// gives only the first, and a fused limb only the second.
  [[nodiscard]] bool misplaced(const Registered& fit, float leniency) const {
    return fit.misfit.unexplained > leniency * least_uncovered() &&
           fit.unsupported > leniency * forearm;
  }

  static std::string percent(float share) {
    return concat(std::ceil(100 * share - 0.01F) + 0.F, '%');
  }

  bool known_ = false;
  float noise_ = 0.15F, distance_ = 0.25F, strain_ = 0.05F,
        unexplained_ = 0;  // As on a clean scan.
  float area_ = body_area;
};

}  // namespace dynsurf::detail::tracking
