#pragma once
/// @file
/// Takes the subject out of a frame, and lets the patches of another frame carry it.

#include <dynsurf/track/detail/misfit.hpp>
#include <dynsurf/track/detail/template_model.hpp>

#include <vector>

namespace dynsurf::detail::tracking {

/// Some of a frame's vertices and faces.
struct MeshSubset {
  std::vector<int> vertices, faces;  ///< Their numbers, ascending.
};

/// For each of the scan's points, whether it is of the `chosen` pieces. Specks and vertices without
/// a normal are, if they lie on those.
[[nodiscard]] inline std::vector<bool> points_of(const Scan& scan,
                                                 const std::vector<bool>& chosen) {
  std::vector<bool> kept(scan.points.size()), decided(scan.points.size());
  float area = 0;
  for (std::size_t i = 0; i < scan.pieces.size(); ++i) {
    if (chosen[i]) area += scan.pieces[i].totals.area;
    for (const Sample& sample : scan.pieces[i].samples) {
      kept[sample.vertex] = chosen[i];
      decided[sample.vertex] = chosen[i] || !scan.pieces[i].specks;
    }
  }
  Samples rest;
  for (int v = 0; v < std::ssize(kept); ++v) {
    if (!decided[v]) rest.push_back({.point = scan.points[v], .vertex = v});
  }
  sort_spatially(rest);
  const PointIndex surface = index_of(scan, chosen);
  const float limit = PieceLimits::contact * PieceLimits::contact * area / body_area;
  for (const Packet& packet : packed(rest)) {
    const Nearest found = surface.nearest(packet, limit, any_normal);
    for (int i = 0; i < packet.size; ++i) kept[packet.vertex[i]] = found.place_of(i) >= 0;
  }
  return kept;
}

/// The frame's vertices at the `kept` points, and the `faces` among them.
[[nodiscard]] inline MeshSubset selection_of(const Scan& scan, const Faces& faces,
                                             const std::vector<bool>& kept) {
  const auto has = [&](int v) { return scan.welded_of[v] >= 0 && kept[scan.welded_of[v]]; };
  MeshSubset result;
  for (int v = 0; v < std::ssize(scan.welded_of); ++v) {
    if (has(v)) result.vertices.push_back(v);
  }
  for (int f = 0; f < faces.rows(); ++f) {
    if (has(faces(f, 0)) && has(faces(f, 1)) && has(faces(f, 2))) result.faces.push_back(f);
  }
  return result;
}

/// The selected `faces`, over the selected vertices of `count`.
[[nodiscard]] inline Faces selected_faces(const Faces& faces, Index count,
                                          const MeshSubset& selection) {
  std::vector<int> number(count);
  for (int i = 0; const int v : selection.vertices) number[v] = i++;
  Faces result(selection.faces.size(), 3);
  for (Index i = 0; i < result.size(); ++i)
    result.data()[i] = number[faces(selection.faces[i / 3], i % 3)];
  return result;
}

/// A frame's own mesh, taken back into the template's pose.
struct CarriedMesh {
  SkinnedMesh mesh;
  MeshSubset selection;
};

/// Binds each vertex of the `chosen` pieces to the patch nearest to it in `poses`. Where limbs are
/// fused in this frame but not in the template, the seam belongs to neither, and is left out.
template <class = void>
[[nodiscard]] CarriedMesh carried_mesh(const TemplateModel& model, const Poses& poses,
                                       const Scan& scan, const Faces& faces,
                                       const std::vector<bool>& chosen) {
  const PatchModel& patches = model.patches;
  constexpr Index all = std::numeric_limits<int>::max();
  const PointIndex surface(
      patches.posed(patches.skinned(model.mesh.by_patch(patches.size()), all), poses));
  std::vector<bool> kept = points_of(scan, chosen);
  Samples seen = vertex_samples(scan.points, scan.topology);
  for (Sample& sample : seen) sample.normal = (scan.reversed ? -1.F : 1.F) * sample.normal;

  // A vertex over a hole in the template is farther from it than others, but a prop is farther yet.
  constexpr float farthest = 1.5F * reach;
  SkinnedMesh whole{{}, seen, std::vector<int>(seen.size()), {}};
  sort_spatially(seen);
  for (const Packet& packet : packed(seen)) {
    const Nearest found = surface.nearest(packet, farthest * farthest, {-2, 4});
    const OrientedPoints own = found.gather(surface.packets());
    for (int i = 0; i < packet.size; ++i) {
      const int v = packet.vertex[i], place = found.place_of(i);
      kept[v] = kept[v] && place >= 0;
      if (place < 0) continue;
      const int nearest = surface.packets()[place / packet_size].vertex[place % packet_size];
      const Mat3& rotation = poses[whole.patch_of[v] = model.mesh.patch_of[nearest]].rotation;
      whole.samples[v].point =
          model.mesh.samples[nearest].point + (scan.points[v] - lane(own.point, i)) * rotation;
      whole.samples[v].normal = whole.samples[v].normal * rotation;
    }
  }
  // Blending is not quite one patch's motion, so what it leaves is taken back too.
  for (int round = 0; round < 2; ++round) {
    for (const Packet& packet :
         patches.posed(patches.skinned(whole.by_patch(patches.size()), all), poses)) {
      for (int i = 0; i < packet.size; ++i) {
        const int v = packet.vertex[i];
        if (!kept[v]) continue;
        whole.samples[v].point +=
            (scan.points[v] - lane(packet.point, i)) * poses[whole.patch_of[v]].rotation;
      }
    }
  }

  const std::vector<bool> bound = kept;
  for (int v = 0; v < std::ssize(kept); ++v) {
    const auto torn = [&](int w) {
      return bound[v] && bound[w] &&
             norm(whole.samples[v].point - whole.samples[w].point) >
                 2 * norm(scan.points[v] - scan.points[w]) + reach;
    };
    if (std::ranges::none_of(scan.topology.neighbours(v), torn)) continue;
    kept[v] = false;
    for (const int w : scan.topology.neighbours(v)) kept[w] = false;
  }

  CarriedMesh result{{}, selection_of(scan, faces, kept)};
  SkinnedMesh& mesh = result.mesh;
  std::vector<int> number(kept.size());
  for (std::size_t v = 0; v < kept.size(); ++v) {
    if (!kept[v]) continue;
    number[v] = mesh.samples.emplace_back(whole.samples[v]).vertex =
        static_cast<int>(mesh.patch_of.size());
    mesh.patch_of.push_back(whole.patch_of[v]);
  }
  for (const int v : result.selection.vertices) mesh.welded_of.push_back(number[scan.welded_of[v]]);
  mesh.topology =
      Topology(renumbered(selected_faces(faces, std::ssize(scan.welded_of), result.selection),
                          mesh.welded_of, scan.reversed),
               std::ssize(mesh.samples));
  return result;
}

}  // namespace dynsurf::detail::tracking
