#pragma once
/// @file
/// The template: welded, in the tracker's own coordinates, and divided into patches.

#include <dynsurf/mesh/patches.hpp>
#include <dynsurf/track/detail/patch_model.hpp>
#include <dynsurf/track/detail/scan.hpp>

#include <cmath>
#include <vector>

namespace dynsurf::detail::tracking {

/// A mesh that the patches carry.
struct SkinnedMesh {
  std::vector<int> welded_of;  ///< For each of the mesh's vertices, its sample.
  Samples samples;             ///< At rest.
  std::vector<int> patch_of;   ///< For each sample.
  Topology topology;           ///< Over the samples, wound outward.

  /// The sorted samples of each of `count` patches, none without area.
  [[nodiscard]] std::vector<Samples> by_patch(Index count) const {
    std::vector<Samples> members(count);
    for (const Sample& sample : samples) {
      members[patch_of[sample.vertex]].emplace_back(sample).area += 1e-6F;
    }
    for (Samples& patch : members) sort_spatially(patch);
    return members;
  }
};

/// All that the tracker knows of its template.
struct TemplateModel {
  Units units;
  SkinnedMesh mesh;
  SurfaceTotals totals;
  int bodies = 1;  ///< People, or other subjects that do not hang together.
  PatchModel patches;

  /// The samples' positions, given those of the template's own vertices.
  /// @throws InvalidInput if their number is wrong or one is not finite.
  template <class = void>
  [[nodiscard]] std::vector<Point> positions(const VertexView<double>& vertices) const {
    require_vertex_count(vertices.size(), std::ssize(mesh.welded_of));
    vertices.require_finite();
    std::vector<Point> result(mesh.samples.size());
    for (Index v = 0; v < vertices.size(); ++v)
      result[mesh.welded_of[v]] = units.to_own(vertices, v);
    return result;
  }
};

/// Makes a `TemplateModel`.
template <class = void>
class TemplateBuilder {
 public:
  /// Each body gets `patches`. Unless `find_bodies`, all of the mesh is one.
  TemplateBuilder(const VertexView<double>& vertices, const Faces& faces, Index patches,
                  bool find_bodies) {
    require(faces.rows() > 0, "the template has no faces");
    Welded<double> welded = detail::weld(vertices, faces);
    mesh().welded_of = std::move(welded.welded_of);
    mesh().topology = Topology(welded.mesh.faces, welded.mesh.vertices.rows());
    const VertexView<double> points(welded.mesh.vertices);
    const Vector<double> areas = vertex_areas(points, topology().faces());
    const double area = areas.sum();
    require(area > 0 && std::isfinite(area), "the template's area is ", area);
    const Eigen::Vector3d centre = centroid(points, areas);
    model_.units = {{centre[0], centre[1], centre[2]}, std::sqrt(area / body_area)};
    sample(points);
    body_of_.assign(topology().component_count(), -1);
    if (find_bodies && topology().component_count() > 1) number_bodies();
    if (model_.bodies > 1) {
      model_.units.length /= std::sqrt(model_.bodies);
      sample(points);
    }
    divide(std::clamp<Index>(points.size() / least_vertices, 1,
                             std::min(patches * model_.bodies, std::max(patches, most_patches))));
  }

  [[nodiscard]] TemplateModel model() && { return std::move(model_); }

 private:
  static constexpr Index least_vertices = 8;   // In a patch, on average.
  static constexpr Index most_patches = 3000;  // Of all bodies together.

  SkinnedMesh& mesh() { return model_.mesh; }
  [[nodiscard]] const Topology& topology() const { return model_.mesh.topology; }

  void sample(const VertexView<double>& points) {
    std::vector<Point> own(points.size());
    for (Index v = 0; v < points.size(); ++v) own[v] = model_.units.to_own(points, v);
    mesh().samples = vertex_samples(own, topology());
    if (SurfaceTotals(mesh().samples).volume < 0) {
      mesh().topology = topology().reversed();
      mesh().samples = vertex_samples(own, topology());
    }
    model_.totals = SurfaceTotals(mesh().samples);
  }

  void number_bodies() {
    const std::vector<Piece> pieces = mesh_pieces(mesh().samples, topology());
    const std::vector<int> root = attachments(pieces);
    int bodies = 0;
    for (int i = 0; i < std::ssize(pieces) && !pieces[i].specks; ++i) {
      if (pieces[root[i]].totals.area < PieceLimits::body * pieces[0].totals.area) continue;
      body_of_[topology().component(pieces[i].samples[0].vertex)] = root[i];
      bodies += static_cast<int>(root[i] == i);
    }
    model_.bodies = std::max(bodies, 1);
  }

  /// Specks, and vertices in no face, get no patch of their own: they ride on the nearest.
  void divide(Index count) {
    const Samples& samples = mesh().samples;
    Vertices<double> points(samples.size(), 3);
    for (const Sample& sample : samples) set_row(points, sample.vertex, sample.point);
    const Patches patches = dynsurf::make_patches(points, without_specks(count), {.count = count});
    std::vector<std::vector<int>> neighbours;
    neighbours.reserve(patches.size());
    for (Index k = 0; k < patches.size(); ++k) {
      neighbours.emplace_back(patches.neighbours[k].begin(), patches.neighbours[k].end());
    }
    tie_pieces(patches.centres, neighbours);

    mesh().patch_of = patches.patch_of;
    std::vector<int> host(topology().component_count(), -1);
    for (const Sample& sample : samples) {
      int& k = mesh().patch_of[sample.vertex];
      const int piece = topology().component(sample.vertex);
      if (k < 0 && piece >= 0) k = host[piece];
      if (k >= 0) continue;
      const auto away = [&](int v) { return squared_norm(samples[v].point - sample.point); };
      k = static_cast<int>(std::ranges::min_element(patches.centres, {}, away) -
                           patches.centres.begin());
      if (piece >= 0) host[piece] = k;
    }
    const std::vector<Samples> members = mesh().by_patch(patches.size());
    std::vector<Samples> rims = members;
    for (Samples& rim : rims) {
      std::erase_if(rim, [&](const Sample& s) {
        return topology().status(s.vertex) != VertexStatus::boundary;
      });
    }
    model_.patches = PatchModel(members, rims, std::move(neighbours));
  }

  [[nodiscard]] Topology without_specks(Index patches) const {
    std::vector<float> areas(topology().component_count());
    for (const Sample& sample : model_.mesh.samples) {
      if (const int piece = topology().component(sample.vertex); piece >= 0) {
        areas[piece] += sample.area;
      }
    }
    const float least = 0.5F * model_.totals.area / static_cast<float>(patches);
    float kept_area = 0;
    for (const float area : areas) kept_area += area >= least ? area : 0;
    require(kept_area > model_.totals.area / 2, "the template falls into ", areas.size(),
            " small pieces, even with equal vertices joined; it must be mostly one surface");
    if (std::ranges::min(areas) >= least) return topology();
    std::vector<int> kept(topology().vertex_count(), -1);
    for (int v = 0; v < std::ssize(kept); ++v) {
      if (const int piece = topology().component(v); piece >= 0 && areas[piece] >= least)
        kept[v] = v;
    }
    return {renumbered(topology().faces(), kept), topology().vertex_count()};
  }

  /// Joins each separate piece, such as a shoe or hair, to another that it lies against.
  void tie_pieces(const std::vector<int>& centres,
                  std::vector<std::vector<int>>& neighbours) const {
    struct Tie {
      float squared;
      int k = -1, l = -1;
    };
    const Samples& samples = model_.mesh.samples;
    const auto count = static_cast<int>(centres.size());
    std::vector<Tie> ties(topology().component_count(),
                          {2 * model_.totals.area / static_cast<float>(count)});
    for (int k = 0; k < count && ties.size() > 1; ++k) {
      const int own = topology().component(centres[k]);
      for (int l = 0; l < count; ++l) {
        const int other = topology().component(centres[l]);
        const bool two_bodies =
            std::min(body_of_[own], body_of_[other]) >= 0 && body_of_[own] != body_of_[other];
        if (own == other || two_bodies) continue;
        const float squared = squared_norm(samples[centres[k]].point - samples[centres[l]].point);
        if (squared < ties[own].squared) ties[own] = {squared, k, l};
      }
    }
    for (const auto& [squared, k, l] : ties) {
      if (k < 0 || std::ranges::count(neighbours[k], l) > 0) continue;
      neighbours[k].push_back(l);
      neighbours[l].push_back(k);
    }
  }

  TemplateModel model_;
  std::vector<int> body_of_;  // By component; -1 for one that is of none.
};

}  // namespace dynsurf::detail::tracking
