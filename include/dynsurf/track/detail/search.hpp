#pragma once
/// @file
/// Chooses where each frame's registration starts, and what to try when it fails.

#include <dynsurf/track/detail/detection.hpp>

#include <optional>
#include <utility>

namespace dynsurf::detail::tracking {

/// Follows the patches' poses from frame to frame.
class PoseSearch {
 public:
  PoseSearch(const Subject& subject, Registration registration,
             std::shared_ptr<const Forest> forest)
      : registration_(std::move(registration)) {
    if (forest) detector_.emplace(subject, std::move(forest));
    trusted_ = subject.model.rest();
  }

  /// Takes `poses` to be near the next frame's.
  void restart(const Poses& poses) {
    placed_ = true;
    area_ = Units::area;
    trusted_ = poses;
    adrift_.reset();
    run_ = 0;
  }

  /// The poses in the last frame that was not lost.
  [[nodiscard]] const Poses& trusted() const { return trusted_; }

  /// The forest's matches in a frame that faces as the next is expected to.
  [[nodiscard]] Anchors detect(const Subject& subject, const Frame& frame) const {
    if (!detector_) fail("detection needs a forest");
    return detect(subject, frame, predicted());
  }

  /// Tries the likeliest start, and others for as long as the result is in doubt.
  Registered next(const Subject& subject, const Frame& frame) {
    best_.reset();
    iterations_ = 0;
    // Patches can be squeezed onto a part of the subject and seem to fit, so a frame that has
    // suddenly lost much of its area is not tried. Nor is one in another unit.
    const float area = frame.bulk.area;
    if (area < 0.75F * std::min(area_, Units::area) || area > 3 * std::max(area_, Units::area)) {
      placed_ = false;
      run_ = 0;
      return {trusted_};
    }
    if (detector_) {
      search_by_detection(subject, frame);
    } else {
      attempt(subject, frame, {predicted(), trusted_});
    }
    if (best_->misfit.lost() && adrift_) attempt(subject, frame, {*adrift_, *adrift_});
    if (best_->misfit.lost()) {
      attempt(subject, frame, {centred(subject.model, frame), trusted_, Start::wide});
    }
    best_->iterations = iterations_;
    remember(*best_, area);
    return *std::move(best_);
  }

 private:
  /// The last poses, moved on by most of their velocity.
  [[nodiscard]] Poses predicted() const {
    Poses poses = trusted_;
    for (std::size_t k = 0; run_ >= 2 && k < poses.size(); ++k) {
      auto& [rotation, centre] = poses[k];
      const Eigen::AngleAxisf turn(rotation * before_[k].rotation.transpose());
      rotation = Eigen::AngleAxisf(0.5F * turn.angle(), turn.axis()) * rotation;
      centre += 0.8F * (centre - before_[k].centre);
    }
    return poses;
  }

  /// The last poses, shifted so that their centroid is the frame's.
  [[nodiscard]] Poses centred(const PatchModel& model, const Frame& frame) const {
    Vec3 shift = frame.bulk.centre;
    for (int k = 0; k < model.size(); ++k)
      shift -= model.area(k) / model.area() * trusted_[k].centre;
    Poses poses = trusted_;
    for (Pose& pose : poses) pose.centre += shift;
    return poses;
  }

  [[nodiscard]] Anchors detect(const Subject& subject, const Frame& frame,
                               const Poses& poses) const {
    return detector_->detect(subject, frame, detector_->orientation(subject, poses),
                             Detector::queries);
  }

  void attempt(const Subject& subject, const Frame& frame, const Start& start) {
    Registered result = registration_.run(subject.model, frame, start, noise_);
    iterations_ += result.iterations;
    // A fit that carries on from the frame before has detail that a fresh one lacks.
    const float margin = placed_ && best_ && !best_->misfit.lost() ? 0.2F : 0;
    if (!best_ || result.cost() + margin < best_->cost()) best_ = std::move(result);
  }

  void search_by_detection(const Subject& subject, const Frame& frame) {
    const PatchModel& model = subject.model;
    Start start{predicted(), trusted_};
    start.anchors = detect(subject, frame, start.poses);
    const auto agreement = [&] { return Consensus(model, start.anchors, start.poses).share; };
    float distance = Misfit(model, start.poses, frame).distance;
    if (agreement() < 0.8F || distance > 2) {
      // The matches move the start only if it then lies closer to the frame.
      Poses moved = registration_.follow(model, start.anchors, centred(model, frame));
      if (const float other = Misfit(model, moved, frame).distance; other < distance) {
        start.poses = std::move(moved);
        start.variance = Start::detected;
        distance = other;
      }
    }
    // The coarse stage has nothing to do if each part is where the forest finds it, and about as
    // close to the frame as the frames' noise lets it be.
    if (agreement() > 0.85F && distance < 7 * noise_) start.variance = Start::close;
    attempt(subject, frame, start);
    if (placed_) {
      if (in_doubt()) attempt_afresh(subject, frame, detector_->orientation(subject, best_->poses));
      if (!unexplained()) return;
    }
    // A body fits itself back to front quite well, so an unknown pose always tries other headings.
    const std::vector<Mat3> guesses = detector_->orientations(subject, frame);
    for (int i = 0; i < 4 && (i < 2 || in_doubt()); ++i) attempt_afresh(subject, frame, guesses[i]);
    // A limb in a pose that the forest has not seen is drawn to its twin. So each is left in turn
    // to follow the parts above it, until a fit has nothing out of reach.
    for (int limb = 0; !placed_ && limb < ForestSite::extremities; ++limb) {
      if (best_->misfit.unexplained + best_->misfit.stray < 1e-4F) return;
      Start retry = upright(subject, frame, detector_->orientation(subject, best_->poses));
      std::erase_if(retry.anchors, [&](const Anchor& anchor) { return anchor.limb == limb; });
      retry.settled = retry.poses = registration_.follow(model, retry.anchors, retry.poses);
      attempt(subject, frame, retry);
    }
  }

  /// Whether the best fit so far is lost, or leaves something of the size of a hand unexplained.
  [[nodiscard]] bool unexplained() const {
    return best_->misfit.lost() || best_->misfit.unexplained > 0.012F;
  }

  [[nodiscard]] bool in_doubt() const { return unexplained() || best_->consensus.share < 0.7F; }

  /// The template's own pose, turned as the frame is thought to be, and the matches in that frame.
  [[nodiscard]] Start upright(const Subject& subject, const Frame& frame,
                              const Mat3& orientation) const {
    const PatchModel& model = subject.model;
    Start start{model.rest(), {}, Start::detected};
    const Mat3 turn = orientation.transpose() * detector_->orientation(subject, model.rest());
    for (Pose& pose : start.poses) pose = {turn, turn * pose.centre + frame.bulk.centre};
    start.anchors = detector_->detect(subject, frame, orientation, Detector::queries);
    return start;
  }

  /// Starts from the template's own pose, and asks the forest again once it knows the orientation.
  void attempt_afresh(const Subject& subject, const Frame& frame, const Mat3& orientation) {
    const PatchModel& model = subject.model;
    Start start = upright(subject, frame, orientation);
    start.poses = registration_.follow(model, start.anchors, start.poses);
    start.anchors = detect(subject, frame, start.poses);
    start.settled = start.poses = registration_.follow(model, start.anchors, start.poses);
    attempt(subject, frame, start);
  }

  void remember(const Registered& result, float area) {
    placed_ = !result.misfit.lost();
    if (result.misfit.lost()) {
      adrift_ = result.poses;
      run_ = 0;
      return;
    }
    noise_ += (run_ == 0 ? 1 : 0.3F) * (result.noise - noise_);
    before_ = std::exchange(trusted_, result.poses);
    adrift_.reset();
    area_ = area;
    ++run_;
  }

  Registration registration_;
  std::optional<Detector> detector_;
  Poses trusted_, before_;          // In the last two frames that were not lost.
  std::optional<Poses> adrift_;     // In the last frame, if it was lost.
  int run_ = 0;                     // Frames tracked since the start or a loss.
  bool placed_ = false;             // Whether `trusted_` is known to be near the next frame.
  float area_ = Units::area;        // Of the last frame that was not lost.
  float noise_ = 0.15F;             // A running mean of `Registered::noise`.
  std::optional<Registered> best_;  // Of this frame's attempts.
  int iterations_ = 0;
};

}  // namespace dynsurf::detail::tracking
