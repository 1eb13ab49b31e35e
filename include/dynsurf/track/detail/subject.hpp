#pragma once
/// @file
/// The template and the frames, brought into the tracker's own units.

#include <dynsurf/geometry/normals.hpp>
#include <dynsurf/mesh/patches.hpp>
#include <dynsurf/mesh/weld.hpp>
#include <dynsurf/track/detail/patch_model.hpp>

#include <cmath>
#include <vector>

namespace dynsurf::detail::tracking {

/// Coordinates in which the template is centred and has an area of 80².
///
/// Every length in the tracker is in this unit, so that nothing depends on the input's unit or
/// density. It is about 2 cm on a person: the edge of a mesh of 10,000 vertices.
struct Units {
  static constexpr float area = 80 * 80;

  Eigen::Vector3d origin = Eigen::Vector3d::Zero();
  double length = 1;

  /// The clamp keeps squares finite. Nothing that far away matches anything.
  [[nodiscard]] Vec3 to_own(const Eigen::Vector3d& point) const {
    return ((point - origin) / length).cwiseMax(-1e6).cwiseMin(1e6).cast<float>();
  }
  [[nodiscard]] Eigen::Vector3d to_input(const Vec3& point) const {
    return origin + length * point.cast<double>();
  }

  [[nodiscard]] Vertices<float> to_own(const VertexView<double>& points) const {
    Vertices<float> result(points.size(), 3);
    for (Index v = 0; v < points.size(); ++v) result.row(v) = to_own(points[v]);
    return result;
  }
};

/// Each vertex as a sample. One without a normal gets zero, which agrees with no other.
inline std::vector<Sample> vertex_samples(const Vertices<float>& points, const Topology& topology) {
  std::vector<SurfaceElement<float>> elements;
  surface_elements(single_frame(VertexView(points)), topology, elements);
  std::vector<Sample> samples;
  samples.reserve(elements.size());
  for (int v = 0; const auto& [direction, area] : elements) {
    const Vec3 normal = as_row(direction);
    samples.push_back({points.row(v), normal.allFinite() ? normal : Vec3::Zero(), area, v});
    ++v;
  }
  return samples;
}

/// A surface's area, centroid and mean normal.
struct Bulk {
  float area = 0;
  Vec3 centre = Vec3::Zero();
  Vec3 facing = Vec3::Zero();  ///< Zero on a closed surface, of unit length on a flat one.
  bool reversed = false;       ///< Whether the normals had to be turned round.
};

/// Turns the normals to face away from the inside, and returns the result's bulk.
inline Bulk face_outward(std::vector<Sample>& samples) {
  double area = 1e-30, flux = 0;
  Eigen::Vector3d centre = Eigen::Vector3d::Zero(), facing = Eigen::Vector3d::Zero();
  for (const Sample& sample : samples) {
    area += sample.area;
    centre += (sample.area * sample.point).cast<double>();
    facing += (sample.area * sample.normal).cast<double>();
    flux += sample.area * sample.normal.dot(sample.point);
  }
  const bool inward = flux < facing.dot(centre) / area;
  if (inward) {
    for (Sample& sample : samples) sample.normal = -sample.normal;
    facing = -facing;
  }
  return {static_cast<float>(area), (centre / area).cast<float>(), (facing / area).cast<float>(),
          inward};
}

/// A template: welded, in its own units, and divided into patches.
class Subject {
 public:
  Units units;
  Bulk bulk;
  std::vector<int> welded_of;  ///< For each of the template's vertices, its sample.
  std::vector<Sample> samples;
  std::vector<int> patch_of;  ///< For each sample.
  Topology topology;          ///< Over the samples.
  PatchModel model;

  Subject(const VertexView<double>& vertices, const Faces& faces, Index patches) {
    require(faces.rows() > 0, "the template has no faces");
    Welded<double> welded = detail::weld(vertices, faces);
    welded_of = std::move(welded.welded_of);
    topology = Topology(welded.mesh.faces, welded.mesh.vertices.rows());
    const VertexView<double> points(welded.mesh.vertices);
    const Vector<double> areas = vertex_areas(points, topology.faces());
    const double area = areas.sum();
    require(area > 0 && std::isfinite(area), "the template's area is ", area);
    units = {centroid(points, areas), std::sqrt(area / Units::area)};

    const Vertices<float> own = units.to_own(points);
    samples = vertex_samples(own, topology);
    bulk = face_outward(samples);
    if (bulk.reversed) topology = topology.reversed();
    constexpr Index least_vertices = 8;  // In a patch, on average.
    divide(own, std::clamp<Index>(own.rows() / least_vertices, 1, patches));
  }

  /// The samples' positions, given those of the template's own vertices.
  /// @throws InvalidInput if their number is wrong or one is not finite.
  [[nodiscard]] Vertices<float> positions(const VertexView<double>& vertices) const {
    require_vertex_count(vertices.size(), std::ssize(welded_of));
    vertices.require_finite();
    Vertices<float> result(samples.size(), 3);
    for (Index v = 0; v < vertices.size(); ++v)
      result.row(welded_of[v]) = units.to_own(vertices[v]);
    return result;
  }

 private:
  /// Specks, and vertices in no face, get no patch of their own: they ride on the nearest.
  void divide(const Vertices<float>& points, Index count) {
    const Patches patches = make_patches(points, without_specks(count), {.count = count});
    std::vector<Vec3> centres;
    std::vector<std::vector<int>> neighbours;
    for (Index k = 0; k < patches.size(); ++k) {
      centres.push_back(samples[patches.centres[k]].point);
      neighbours.emplace_back(patches.neighbours[k].begin(), patches.neighbours[k].end());
    }
    tie_pieces(patches.centres, neighbours);

    patch_of = patches.patch_of;
    std::vector<int> host(topology.component_count(), -1);
    std::vector<std::vector<Sample>> members(patches.size());
    for (const Sample& sample : samples) {
      int& k = patch_of[sample.vertex];
      const int piece = topology.component(sample.vertex);
      if (k < 0 && piece >= 0) k = host[piece];
      if (k < 0) {
        const auto away = [&](const Vec3& c) { return (c - sample.point).squaredNorm(); };
        k = static_cast<int>(std::ranges::min_element(centres, {}, away) - centres.begin());
        if (piece >= 0) host[piece] = k;
      }
      members[k].push_back(sample);
      members[k].back().area += 1e-6F;
    }
    for (std::vector<Sample>& patch : members) sort_spatially(patch);
    model = PatchModel(members, std::move(neighbours));
  }

  [[nodiscard]] Topology without_specks(Index patches) const {
    std::vector<float> areas(topology.component_count());
    for (const Sample& sample : samples) {
      if (const int piece = topology.component(sample.vertex); piece >= 0) {
        areas[piece] += sample.area;
      }
    }
    const float least = 0.5F * Units::area / static_cast<float>(patches);
    float kept_area = 0;
    for (const float area : areas) kept_area += area >= least ? area : 0;
    require(kept_area > Units::area / 2, "the template falls into ", areas.size(),
            " small pieces, even with equal vertices joined; it must be mostly one surface");
    Faces kept = topology.faces();
    Index rows = 0;
    for (const auto face : topology.faces().rowwise()) {
      if (areas[topology.component(face[0])] >= least) kept.row(rows++) = face;
    }
    return {kept.topRows(rows), topology.vertex_count()};
  }

  /// Joins each separate piece, such as a shoe or hair, to another that it lies against.
  void tie_pieces(const std::vector<int>& centres,
                  std::vector<std::vector<int>>& neighbours) const {
    struct Tie {
      float squared;
      int k = -1, l = -1;
    };
    const auto count = static_cast<int>(centres.size());
    std::vector<Tie> ties(topology.component_count(),
                          {2 * Units::area / static_cast<float>(count)});
    for (int k = 0; k < count; ++k) {
      Tie& tie = ties[topology.component(centres[k])];
      for (int l = 0; l < count; ++l) {
        if (topology.component(centres[k]) == topology.component(centres[l])) continue;
        const float squared = (samples[centres[k]].point - samples[centres[l]].point).squaredNorm();
        if (squared < tie.squared) tie = {squared, k, l};
      }
    }
    for (const auto& [squared, k, l] : ties) {
      if (k < 0 || std::ranges::count(neighbours[k], l) > 0) continue;
      neighbours[k].push_back(l);
      neighbours[l].push_back(k);
    }
  }
};

/// A raw frame, ready to be matched.
struct Frame {
  Mesh<float> mesh;             ///< Welded and wound outward. A point set has no faces.
  std::vector<Sample> samples;  ///< Those with a normal, sorted.
  Bulk bulk;
  Cloud coarse, fine;

  Frame() = default;

  /// From a mesh, however it is split or wound.
  Frame(const Subject& subject, const VertexView<double>& vertices, const Faces& faces) {
    vertices.require_finite();
    require(faces.rows() > 0 || vertices.size() == 0,
            "the frame has no faces; a point set needs normals");
    mesh = dynsurf::weld(subject.units.to_own(vertices), faces).mesh;
    const Topology topology(mesh.faces, mesh.vertices.rows());
    mesh.faces = topology.faces();
    samples = vertex_samples(mesh.vertices, topology);
    index(subject);
  }

  /// From oriented points, which are taken to cover the subject evenly.
  Frame(const Subject& subject, const VertexView<double>& points,
        const VertexView<double>& normals) {
    points.require_finite();
    require(normals.size() == points.size(), "got ", normals.size(), " normals for ", points.size(),
            " points");
    mesh.vertices = subject.units.to_own(points);
    for (int v = 0; v < points.size(); ++v) {
      samples.push_back({mesh.vertices.row(v), normals[v].normalized().cast<float>(),
                         Units::area / static_cast<float>(points.size()), v});
    }
    index(subject);
  }

 private:
  void index(const Subject& subject) {
    std::erase_if(samples, [](const Sample& s) { return !(s.normal.squaredNorm() > 0.5F); });
    bulk = face_outward(samples);
    if (bulk.reversed) mesh.faces.col(1).swap(mesh.faces.col(2));
    sort_spatially(samples);
    coarse = Cloud(samples, 4096);
    fine = Cloud(samples, std::clamp<Index>(2 * std::ssize(subject.samples), 16384, 131072));
  }
};

}  // namespace dynsurf::detail::tracking
