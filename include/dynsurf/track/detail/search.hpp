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
    restart(subject.model.rest());
  }

  void restart(const Poses& poses) {
    trusted_ = before_ = poses;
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
    if (detector_) {
      search_by_detection(subject, frame);
    } else {
      attempt(subject, frame, {predicted(), trusted_});
    }
    if (best_->misfit.lost() && adrift_) attempt(subject, frame, {*adrift_, *adrift_});
    if (best_->misfit.lost() && true) {
      attempt(subject, frame, {centred(subject.model, frame), trusted_, Start::wide});
    }
    best_->iterations = iterations_;
    remember(*best_);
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
    return detector_->detect(subject, frame, detector_->orientation(subject, poses), 2048);
  }

  void attempt(const Subject& subject, const Frame& frame, const Start& start) {
    Registered result = registration_.run(subject.model, frame, start, noise_);
    iterations_ += result.iterations;
    if (!best_ || result.cost() < best_->cost()) best_ = std::move(result);
  }

  void search_by_detection(const Subject& subject, const Frame& frame) {
    const PatchModel& model = subject.model;
    Start start{predicted(), trusted_, 4.F};
    start.anchors = detect(subject, frame, start.poses);
    // The matches move the start only if it then lies closer to the frame.
    Poses moved = registration_.follow(model, start.anchors, centred(model, frame));
    if (Misfit(model, moved, frame).distance < 1.F * Misfit(model, start.poses, frame).distance) {
      start.settled = start.poses = std::move(moved);
    }
    attempt(subject, frame, start);
    if (run_ > 0) {
      if (in_doubt()) attempt_afresh(subject, frame, detector_->orientation(subject, best_->poses));
      if (!in_doubt()) return;
    }
    // A body fits itself back to front quite well, so a first frame always tries other headings.
    const std::vector<Mat3> guesses = detector_->orientations(subject, frame);
    for (int i = 0; i < 3; ++i) {
      attempt_afresh(subject, frame, guesses[i]);
      if (i > 0 && !in_doubt()) return;
    }
  }

  [[nodiscard]] bool in_doubt() const {
    return best_->misfit.lost() || best_->agreement < 0.7F || best_->misfit.unexplained > 0.012F;
  }

  /// Starts from the template's own pose, and asks the forest again once it knows the orientation.
  void attempt_afresh(const Subject& subject, const Frame& frame, const Mat3& orientation) {
    const PatchModel& model = subject.model;
    Start start{model.rest(), {}, 4.F};
    const Mat3 turn = orientation.transpose() * detector_->orientation(subject, model.rest());
    for (Pose& pose : start.poses) pose = {turn, turn * pose.centre + frame.bulk.centre};
    start.anchors = detector_->detect(subject, frame, orientation, 2048);
    start.poses = registration_.follow(model, start.anchors, start.poses);
    start.anchors = detect(subject, frame, start.poses);
    start.settled = start.poses = registration_.follow(model, start.anchors, start.poses);
    attempt(subject, frame, start);
  }

  void remember(const Registered& result) {
    if (result.misfit.lost()) {
      adrift_ = result.poses;
      run_ = 0;
      return;
    }
    noise_ += (run_ == 0 ? 1 : 0.3F) * (result.noise - noise_);
    before_ = std::exchange(trusted_, result.poses);
    adrift_.reset();
    ++run_;
  }

  Registration registration_;
  std::optional<Detector> detector_;
  Poses trusted_, before_;       // In the last two frames that were not lost.
  std::optional<Poses> adrift_;  // In the last frame, if it was lost.
  int run_ = 0;                  // Frames tracked since the start or a loss.
  float noise_ = 0.15F;
  std::optional<Registered> best_;  // Of this frame's attempts.
  int iterations_ = 0;
};

}  // namespace dynsurf::detail::tracking
