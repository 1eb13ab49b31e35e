#pragma once
/// @file
/// Asks a forest where the template's points are in a frame.

#include <dynsurf/track/detail/registration.hpp>
#include <dynsurf/track/detail/torso_frame.hpp>
#include <dynsurf/track/forest.hpp>

#include <memory>
#include <numbers>
#include <vector>

namespace dynsurf::detail::tracking {

/// A forest, bound to its template.
template <class = void>
class Detector {
 public:
  static constexpr Index queries = 2048;  ///< Enough matches to place every patch.

  /// @throws InvalidInput if the forest was trained for another template.
  Detector(const TemplateModel& model, std::shared_ptr<const Forest> forest)
      : forest_(std::move(forest)), torso_(model.patches, data().up, data().torso) {
    const SkinnedMesh& mesh = model.mesh;
    require(data().template_vertices == std::ssize(mesh.welded_of),
            "the forest was trained for another template, of ", data().template_vertices,
            " vertices; this one has ", mesh.welded_of.size());
    limb_of_.assign(mesh.welded_of.size(), -1);
    for (const auto& [vertex, label] : data().sites) {
      constexpr float forearm = 12;
      const float* const along = label.data() + 3;
      const float* const nearest = std::min_element(along, along + ForestSite::extremities);
      if (*nearest < forearm) limb_of_[vertex] = static_cast<int>(nearest - along);
      const float apart =
          norm(mesh.samples[mesh.welded_of[vertex]].point - Point{label[0], label[1], label[2]});
      constexpr float rounding = 0.1F;  // Units: what saving the template again may move it.
      require(apart < rounding,
              "the forest was trained for another template, or another pose of it: vertex ", vertex,
              " is ", apart * model.units.length, " from its place");
    }
  }

  /// The rotation into the canonical orientation, for a subject that is posed so.
  [[nodiscard]] Mat3 orientation(const TemplateModel& model, const Poses& poses) const {
    return torso_(model.patches, poses);
  }

  /// Matches for at most `most` points of the target, which `rotation` makes canonical.
  [[nodiscard]] Anchors detect(const TemplateModel& model, const Scan& scan, const Target& target,
                               const Mat3& rotation, Index most = queries) const {
    Samples all;
    for (std::size_t i = 0; i < scan.pieces.size(); ++i) {
      if (!target.chosen[i]) continue;
      all.insert(all.end(), scan.pieces[i].samples.begin(), scan.pieces[i].samples.end());
    }
    // What is far from the subject would only make the grid huge.
    const auto radius = static_cast<float>(120 * std::min(data().cell, 1.0));
    std::erase_if(all,
                  [&](const Sample& s) { return norm(s.point - target.totals.centre) > radius; });
    const std::optional<NormalField> field = voxelise(scan, all, rotation);
    if (!field) return {};

    const Samples samples = thinned(all, most);
    std::vector<Voxel> voxels;
    voxels.reserve(samples.size());
    for (const Sample& s : samples)
      voxels.push_back(field->voxel_of(to_vector(rotation * s.point)));
    Anchors anchors;
    for (Index i = 0; const auto& [vertex, confidence] : forest_->predict(*field, voxels)) {
      const int own = model.mesh.welded_of[vertex];
      const Sample& seen = samples[i++];
      anchors.push_back({.rest = model.mesh.samples[own].point,
                         .target = seen.point,
                         .normal = seen.normal,
                         .weight = seen.area * confidence * confidence,
                         .confidence = confidence,
                         .patch = model.mesh.patch_of[own],
                         .vertex = vertex,
                         .limb = limb_of_[vertex]});
    }
    return anchors;
  }

  /// Guesses at the orientation of a frame of which nothing is known, the likeliest first.
  ///
  /// The forest is surest of its answers when the subject faces the way that it was taught.
  [[nodiscard]] std::vector<Mat3> orientations(const TemplateModel& model, const Scan& scan,
                                               const Target& target) const {
    constexpr int headings = 8;
    const Point up = normalised(to_point(data().up));
    std::vector<Mat3> guesses;
    for (const Mat3& lean : leans(target, up)) {
      for (int h = 0; h < headings; ++h) {
        const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(h) / headings;
        guesses.push_back(torso_.at_rest() * rotation_by(angle * up) * lean);
      }
    }
    std::vector<float> doubts(guesses.size());
    parallel_for(std::ssize(guesses), [&](Index i) {
      for (const Anchor& a : detect(model, scan, target, guesses[i], queries / 4))
        doubts[i] -= a.weight;
    });
    std::vector<Mat3> rotations;
    for (const int i : ascending(doubts)) rotations.push_back(guesses[i]);
    return rotations;
  }

 private:
  [[nodiscard]] const ForestData& data() const { return forest_->data(); }

  /// Ways to stand the subject upright: as it is, on its head, and along its longest direction.
  static std::vector<Mat3> leans(const Target& target, const Point& up) {
    const Point longest = principal_axes(moments_of(target.sparse).scatter).x;
    const Mat3 upended = rotation_by(std::numbers::pi_v<float> * tangents(up).first);
    constexpr float upright = 0.9F;  // The cosine of 26 degrees.
    if (!(std::abs(dot(longest, up)) < upright)) return {Mat3::identity(), upended};
    const Mat3 raised = rotation_between(longest, up);
    return {Mat3::identity(), raised, upended * raised};
  }

  [[nodiscard]] std::optional<NormalField> voxelise(const Scan& scan, const Samples& samples,
                                                    const Mat3& rotation) const {
    if (samples.empty()) return std::nullopt;
    const NormalFieldOptions options{.cell = data().cell};
    Vertices<double> points(samples.size(), 3), normals(samples.size(), 3);
    std::vector<int> row(scan.points.size(), -1);
    for (int i = 0; const Sample& sample : samples) {
      set_row(points, i, rotation * sample.point);
      set_row(normals, i, rotation * sample.normal);
      row[sample.vertex] = i++;
    }
    Faces faces = renumbered(scan.topology.faces(), row, scan.reversed);
    if (faces.rows() == 0) return NormalField(points, normals, options);
    return NormalField(points, faces, options);
  }

  std::shared_ptr<const Forest> forest_;
  TorsoFrame<> torso_;
  std::vector<int> limb_of_;  // By the template's vertex.
};

}  // namespace dynsurf::detail::tracking
