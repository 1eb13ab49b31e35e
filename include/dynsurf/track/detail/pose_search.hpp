#pragma once
/// @file
/// Chooses where each frame's registration starts, and what to try when it fails.

#include <dynsurf/track/detail/detection.hpp>
#include <dynsurf/track/detail/limb_matching.hpp>
#include <dynsurf/track/detail/rigid_search.hpp>
#include <dynsurf/track/detail/verdict.hpp>

#include <optional>
#include <string>
#include <utility>

namespace dynsurf::detail::tracking {

/// The patches as fitted to one frame.
struct PatchFit {
  Registered fit;
  std::vector<bool> chosen;  ///< Which of the frame's pieces are the subject's.
  std::string failure;       ///< Why the frame is lost, if it is.
};

/// Follows the patches' poses from frame to frame.
template <class = void>
class PoseSearch {
 public:
  PoseSearch(const TemplateModel& model, const TrackOptions& options)
      : registration_(model.patches, options.assignment == Assignment::nearest,
                      static_cast<float>(options.rigidity), options.max_iterations),
        trusted_(model.patches.rest()),
        last_(trusted_) {
    if (options.forest) detector_.emplace(model, options.forest);
  }

  /// Takes `poses` to be near the next frame's.
  void restart(const Poses& poses) {
    placed_ = true;
    last_ = trusted_ = poses;
    history_ = {};
    run_ = 0;
  }

  /// The poses in the last frame that was not lost.
  [[nodiscard]] const Poses& trusted() const { return trusted_; }

  /// The forest's matches in a frame that faces as the next is expected to.
  [[nodiscard]] Anchors detect(const TemplateModel& model, const Scan& scan,
                               std::span<const PiecePackets> pieces) const {
    if (!detector_) fail("detection needs a forest");
    return detector_->detect(model, scan, target_in(model.patches, scan, pieces),
                             detector_->orientation(model, predicted()));
  }

  /// Tries the likeliest start, and others for as long as the result is in doubt.
  PatchFit next(const TemplateModel& model, const Scan& scan,
                std::span<const PiecePackets> pieces) {
    const PatchModel& patches = model.patches;
    Trial trial{model, scan, target_in(patches, scan, pieces)};
    if (std::string why = history_.unusable(scan, trial.target.totals.area, patches.area());
        !why.empty()) {
      placed_ = false;
      run_ = 0;
      return {{last_}, std::move(trial.target.chosen), std::move(why)};
    }
    if (scan.points.size() == model.mesh.samples.size()) {
      trial.target.same_points = index_of(scan, trial.target.chosen);
    }
    if (detector_) {
      search_by_detection(trial);
    } else {
      attempt(trial, {predicted(), last_});
    }
    recover(trial);

    // Parts of the subject that moved too fast to be recognised beforehand join in now.
    if (std::vector<bool> chosen = trial.target.chosen; std::ranges::count(chosen, false) > 0) {
      const PointIndex surface(patches.posed(patches.coarse(), trial.best->poses));
      const bool sizeable =
          add_pieces_on(surface, scan, pieces, chosen) > PieceLimits::litter * body_area;
      trial.target.chosen = chosen;
      if (sizeable) {
        trial.target = Target(pieces, chosen);
        attempt(trial, {std::exchange(trial.best, {})->poses, last_, Start::near});
      }
    }
    PatchFit result{*std::move(trial.best), std::move(trial.target.chosen), {}};
    result.fit.iterations = trial.iterations;
    result.failure = history_.failure(result.fit);
    before_ = std::exchange(last_, result.fit.poses);
    placed_ = result.failure.empty();
    run_ = placed_ ? run_ + 1 : 0;
    if (placed_) {
      history_.add(result.fit, trial.target.totals.area);
      trusted_ = last_;
    }
    return result;
  }

 private:
  // The shares of their last turn and shift that the patches repeat. A turn is the less certain.
  static constexpr float kept_turn = 0.5F, kept_shift = 0.8F;
  // By how much a later start must lower the cost. A shape that is nearly symmetric would else
  // flip.
  static constexpr float margin = 0.03F, fresh_margin = 0.1F;

  /// The work on one frame.
  struct Trial {
    const TemplateModel& model;
    const Scan& scan;
    Target target;
    std::optional<Registered> best{};
    int iterations = 0;
  };

  [[nodiscard]] Poses predicted() const {
    Poses poses = last_;
    for (std::size_t k = 0; run_ >= 2 && k < poses.size(); ++k) {
      auto& [rotation, centre] = poses[k];
      const Point turn = rotation_vector(rotation * before_[k].rotation.transposed());
      rotation = rotation_by(kept_turn * turn) * rotation;
      centre += kept_shift * (centre - before_[k].centre);
    }
    return poses;
  }

  [[nodiscard]] Target target_in(const PatchModel& patches, const Scan& scan,
                                 std::span<const PiecePackets> pieces) const {
    const PointIndex surface(pieces.size() > 1 ? patches.posed(patches.coarse(), predicted())
                                               : Packets());
    return {pieces, choose_pieces(surface, patches.area(), scan, pieces)};
  }

  /// `poses`, shifted so that their centroid is the target's.
  [[nodiscard]] static Poses centred(const Trial& trial, const Poses& poses) {
    return moved(poses, {.centre = trial.target.totals.centre - trial.model.patches.centre(poses)});
  }

  [[nodiscard]] bool in_doubt(const Trial& trial) const { return history_.in_doubt(*trial.best); }

  void attempt(Trial& trial, Start start, float lead = margin) {
    // The forest's matches judge every start alike.
    if (trial.best && start.anchors.empty()) start.anchors = trial.best->anchors;
    Registered result =
        registration_.run(trial.model.patches, trial.target, start, history_.noise());
    trial.iterations += result.iterations;
    if (!trial.best || result.cost() + lead < trial.best->cost()) trial.best = std::move(result);
  }

  void attempt_transport(Trial& trial, const TransportProblem& problem, const Poses& from,
                         const Poses& reference, float lead = margin) {
    attempt(trial,
            {registration_.transport(trial.model.patches, problem, from), reference, Start::near},
            lead);
  }

  /// Starts that reach farther and trust the frames before less, each only if all before it failed.
  void recover(Trial& trial) {
    if (!in_doubt(trial)) return;
    const PatchModel& patches = trial.model.patches;
    const TransportProblem plain(patches, trial.target.sparse);
    const Poses expected = centred(trial, predicted());
    const auto upright = [&] {
      return moved(patches.rest(), rigid_motion(patches, patches.rest(), trial.best->poses));
    };
    attempt_transport(trial, plain, centred(trial, trusted_), trusted_);
    if (in_doubt(trial) && run_ >= 2) attempt_transport(trial, plain, expected, trusted_);
    if (in_doubt(trial)) attempt_transport(trial, plain, upright(), patches.rest());
    // An unknown pose needs its orientation before its limbs.
    if (!placed_) attempt_turned(trial, plain, 6);
    if (!in_doubt(trial)) return;
    if (!limbs_) limbs_.emplace(patches, trial.model.mesh.patch_of, trial.model.bodies);
    for (const TransportProblem& problem :
         limbs_->problems(patches, trial.target, placed_ ? expected : trial.best->poses, 2)) {
      if (in_doubt(trial)) attempt_transport(trial, problem, upright(), patches.rest());
    }
    if (placed_ && in_doubt(trial)) attempt_turned(trial, plain, 3);
  }

  /// Starts from the last good pose in other orientations.
  void attempt_turned(Trial& trial, const TransportProblem& problem, int most) {
    constexpr float same = 0.4F;  // Radians.
    const PatchModel& patches = trial.model.patches;
    const Mat3 tried = rigid_motion(patches, trusted_, trial.best->poses).rotation;
    const float rival = trial.best->cost();
    for (const Pose& motion : rigid_guesses(patches, trusted_, trial.target, most)) {
      // A body fits itself back to front quite well, so an unknown pose tries them all.
      if (angle_between(motion.rotation, tried) < same || (placed_ && !in_doubt(trial))) continue;
      attempt_transport(trial, problem, moved(trusted_, motion), trusted_,
                        trial.best->cost() < rival ? 0
                        : placed_                  ? fresh_margin
                                                   : margin);
    }
  }

  [[nodiscard]] Anchors detect(const Trial& trial, const Mat3& orientation) const {
    return detector_->detect(trial.model, trial.scan, trial.target, orientation);
  }

  void search_by_detection(Trial& trial) {
    // Shares of the matches: below the first they move the start, above the second they confirm it.
    constexpr float dissent = 0.8F, assent = 0.85F;
    const PatchModel& patches = trial.model.patches;
    const auto orientation = [&](const Poses& poses) {
      return detector_->orientation(trial.model, poses);
    };
    Start start{predicted(), last_};
    start.anchors = detect(trial, orientation(start.poses));
    const auto agreement = [&] { return Consensus(patches, start.anchors, start.poses).share; };
    float distance = Misfit(patches, start.poses, trial.target).distance;
    if (agreement() < dissent || distance > 2) {
      // The matches move the start only if it then lies closer to the frame.
      Poses led = registration_.follow(patches, start.anchors, centred(trial, trusted_));
      if (const float other = Misfit(patches, led, trial.target).distance; other < distance) {
        start.poses = std::move(led);
        start.variance = Start::near;
        distance = other;
      }
    }
    // The coarse stage has nothing to do if each part is where the forest finds it, and about as
    // close to the frame as the frames' noise lets it be.
    start.confirmed = agreement() > assent && distance < 7 * history_.noise();
    if (start.confirmed) start.variance = Start::close;
    attempt(trial, start);
    constexpr float least_consensus =
        0.7F;  // The share of the forest's matches that a right fit keeps.

    const auto unsure = [&] {
      return in_doubt(trial) || trial.best->consensus.share < least_consensus;
    };
    if (placed_) {
      if (unsure()) attempt_afresh(trial, orientation(trial.best->poses));
      if (history_.failure(*trial.best).empty()) return;
    }
    // A body fits itself back to front quite well, so an unknown pose always tries other headings.
    const std::vector<Mat3> guesses =
        detector_->orientations(trial.model, trial.scan, trial.target);
    for (int i = 0; i < 4 && (i < 2 || unsure()); ++i) attempt_afresh(trial, guesses[i]);
    // A limb in a pose that the forest has not seen is drawn to its twin. So each is left in turn
    // to follow the parts above it, until a fit has nothing out of reach.
    const Start whole = from_rest(trial, orientation(trial.best->poses));
    for (int limb = 0; !placed_ && limb < ForestSite::extremities; ++limb) {
      if (trial.best->misfit.unexplained + trial.best->misfit.stray < 1e-4F) return;
      Start retry = whole;
      std::erase_if(retry.anchors, [&](const Anchor& anchor) { return anchor.limb == limb; });
      retry.reference = retry.poses = registration_.follow(patches, retry.anchors, retry.poses);
      attempt(trial, retry, 0);
    }
  }

  /// The template's own pose, turned as the frame is thought to be, and the matches in that frame.
  [[nodiscard]] Start from_rest(const Trial& trial, const Mat3& orientation) const {
    const Poses& rest = trial.model.patches.rest();
    const Mat3 turn = orientation.transposed() * detector_->orientation(trial.model, rest);
    return {moved(rest, {turn, trial.target.totals.centre}),
            {},
            Start::near,
            detect(trial, orientation)};
  }

  /// Starts from the template's own pose, and asks the forest again once it knows the orientation.
  void attempt_afresh(Trial& trial, const Mat3& orientation) {
    const PatchModel& patches = trial.model.patches;
    Start start = from_rest(trial, orientation);
    start.poses = registration_.follow(patches, start.anchors, start.poses);
    start.anchors = detect(trial, detector_->orientation(trial.model, start.poses));
    start.reference = start.poses = registration_.follow(patches, start.anchors, start.poses);
    // A fit that carries on from the frame before has detail that a fresh one lacks.
    attempt(trial, start, placed_ && history_.failure(*trial.best).empty() ? 2 * fresh_margin : 0);
  }

  Registration<> registration_;
  std::optional<Detector<>> detector_;
  std::optional<LimbMatcher<>> limbs_;  // Made when it is first needed.
  FitHistory history_;
  Poses trusted_;        // In the last frame that was not lost.
  Poses last_, before_;  // In the last two that were tried.
  int run_ = 0;          // Frames tracked since the start or a loss.
  bool placed_ = false;  // Whether `last_` is known to be near the next frame.
};

}  // namespace dynsurf::detail::tracking
