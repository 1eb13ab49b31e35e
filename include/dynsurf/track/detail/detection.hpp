#pragma once
/// @file
/// Asks a forest where the template's points are in a frame.

#include <dynsurf/track/detail/compass.hpp>
#include <dynsurf/track/detail/registration.hpp>
#include <dynsurf/track/forest.hpp>

#include <memory>
#include <numbers>
#include <vector>

namespace dynsurf::detail::tracking {

/// A forest, bound to its template.
class Detector {
 public:
  static constexpr Index queries = 2048;  ///< Enough matches to place every patch.

  /// @throws InvalidInput if the forest was trained for another template.
  Detector(const Subject& subject, std::shared_ptr<const Forest> forest)
      : forest_(std::move(forest)), compass_(subject.model, data().up, data().torso) {
    require(data().template_vertices == std::ssize(subject.welded_of),
            "the forest was trained for another template, of ", data().template_vertices,
            " vertices; this one has ", subject.welded_of.size());
    limb_of_.assign(subject.welded_of.size(), -1);
    for (const auto& [vertex, label] : data().sites) {
      constexpr float forearm = 12;
      Index limb = 0;
      if (label.tail<ForestSite::extremities>().minCoeff(&limb) < forearm)
        limb_of_[vertex] = static_cast<int>(limb);
      const float apart =
          (subject.samples[subject.welded_of[vertex]].point - label.head<3>()).norm();
      require(apart < 0.1F,
              "the forest was trained for another template, or another pose of it: vertex ", vertex,
              " is ", apart * subject.units.length, " from its place");
    }
  }

  /// The rotation into the canonical orientation, for a subject that is posed so.
  [[nodiscard]] Mat3 orientation(const Subject& subject, const Poses& poses) const {
    return compass_(subject.model, poses);
  }

  /// Matches for at most `most` points of the frame, which `rotation` makes canonical.
  [[nodiscard]] Anchors detect(const Subject& subject, const Frame& frame, const Mat3& rotation,
                               Index most) const {
    // Debris far from the subject would only make the grid huge.
    const auto radius = static_cast<float>(120 * std::min(data().cell, 1.0));
    const auto far = [&](const Vec3& point) { return (point - frame.bulk.centre).norm() > radius; };
    std::vector<Sample> samples = thinned(frame.samples, most);
    std::erase_if(samples, [&](const Sample& sample) { return far(sample.point); });
    const std::optional<NormalField> field = voxelise(frame, rotation, far);
    if (!field) return {};

    std::vector<Voxel> voxels;
    voxels.reserve(samples.size());
    for (const Sample& sample : samples) {
      voxels.push_back(field->voxel_of((rotation * sample.point).cast<double>()));
    }
    Anchors anchors;
    for (Index i = 0; const auto& [vertex, confidence] : forest_->predict(*field, voxels)) {
      const int own = subject.welded_of[vertex];
      const Sample& seen = samples[i++];
      anchors.push_back({.rest = subject.samples[own].point,
                         .target = seen.point,
                         .normal = seen.normal,
                         .weight = seen.area * confidence * confidence,
                         .confidence = confidence,
                         .patch = subject.patch_of[own],
                         .vertex = vertex,
                         .limb = limb_of_[vertex]});
    }
    return anchors;
  }

  /// Guesses at the orientation of a frame of which nothing is known, the likeliest first.
  ///
  /// The forest is surest of its answers when the subject faces the way that it was taught.
  [[nodiscard]] std::vector<Mat3> orientations(const Subject& subject, const Frame& frame) const {
    constexpr int headings = 8;
    const Vec3 up = data().up.cast<float>().normalized();
    std::vector<std::pair<float, Mat3>> guesses;
    for (const Mat3& lean : leans(frame, up)) {
      for (int h = 0; h < headings; ++h) {
        const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(h) / headings;
        guesses.emplace_back(0, compass_.at_rest() * rotation_by(angle * up) * lean);
      }
    }
    parallel_for(std::ssize(guesses), [&](Index i) {
      auto& [doubt, rotation] = guesses[i];
      for (const Anchor& anchor : detect(subject, frame, rotation, 512)) doubt -= anchor.weight;
    });
    std::ranges::stable_sort(guesses, {}, [](const auto& guess) { return guess.first; });
    std::vector<Mat3> rotations;
    rotations.reserve(guesses.size());
    for (const auto& guess : guesses) rotations.push_back(guess.second);
    return rotations;
  }

 private:
  [[nodiscard]] const ForestData& data() const { return forest_->data(); }

  /// Ways to stand the subject upright: as it is, on its head, and along its longest direction.
  static std::vector<Mat3> leans(const Frame& frame, const Vec3& up) {
    Moments moments;
    for (const Sample& sample : frame.samples) moments.add(sample.point, sample.area);
    Vec3 longest = up + 0.1F * up.unitOrthogonal();
    for (int i = 0; i < 32; ++i) longest = (moments.scatter * longest).normalized();
    const Mat3 upended = rotation_by(std::numbers::pi_v<float> * up.unitOrthogonal());
    if (!(std::abs(longest.dot(up)) < 0.9F)) return {Mat3::Identity(), upended};
    const Mat3 raised = rotation_by(std::acos(longest.dot(up)) * longest.cross(up).normalized());
    return {Mat3::Identity(), raised, upended * raised};
  }

  template <class Far>
  [[nodiscard]] std::optional<NormalField> voxelise(const Frame& frame, const Mat3& rotation,
                                                    const Far& far) const {
    const NormalFieldOptions options{.cell = data().cell};
    const auto& [vertices, faces] = frame.mesh;
    Index kept = 0;
    if (faces.rows() == 0) {
      Vertices<float> points(frame.samples.size(), 3), normals(frame.samples.size(), 3);
      for (const Sample& sample : frame.samples) {
        if (far(sample.point)) continue;
        points.row(kept) = rotation * sample.point;
        normals.row(kept++) = rotation * sample.normal;
      }
      if (kept == 0) return std::nullopt;
      return NormalField(points.topRows(kept), normals.topRows(kept), options);
    }
    Faces near(faces.rows(), 3);
    for (const auto face : faces.rowwise()) {
      if (std::ranges::none_of(face, [&](int v) { return far(vertices.row(v)); }))
        near.row(kept++) = face;
    }
    if (kept == 0) return std::nullopt;
    return NormalField(vertices.lazyProduct(rotation.transpose()), near.topRows(kept), options);
  }

  std::shared_ptr<const Forest> forest_;
  Compass compass_;
  std::vector<int> limb_of_;  // By the template's vertex.
};

}  // namespace dynsurf::detail::tracking
