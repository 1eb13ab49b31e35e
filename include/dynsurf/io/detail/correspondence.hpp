#pragma once
/// @file
/// Which vertex of a mesh each vertex of a copy is. An editor may have renumbered the copy, split
/// or joined it at seams, turned, mirrored, rescaled and moved it.

#include <dynsurf/io/detail/copy_alignment.hpp>
#include <dynsurf/io/detail/parsed_mesh.hpp>
#include <dynsurf/mesh/weld.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

namespace dynsurf::detail {

struct Correspondence {
  /// For each vertex of the copy, one of the original, or -1. Empty if they do not correspond.
  std::vector<int> original_of{};
  /// For each vertex of the original, the one at its position that `original_of` names.
  std::vector<int> named_as{};
  /// The copy fits in several ways that nothing tells apart.
  bool ambiguous = false;

  /// Why there is none, for a message about the copy.
  [[nodiscard]] const char* failure() const {
    return ambiguous ? "the shape is symmetric, and the copy was both renumbered and turned"
                     : "it is another mesh, or was renumbered in another pose";
  }
};

/// The numbers below `count`, thinned evenly to about `most`.
[[nodiscard]] inline std::vector<Index> evenly_spaced(Index count, Index most) {
  std::vector<Index> picks(std::min(count, most));
  for (Index i = 0; i < std::ssize(picks); ++i) picks[i] = i * count / std::ssize(picks);
  return picks;
}

/// Whether `faces` join neighbours among `points`. The ball on an edge of a surface holds few
/// points, however stretched the triangles are; that on an edge of other faces holds many.
template <Real Scalar>
[[nodiscard]] bool joins_neighbours(const Faces& faces, const Vertices<Scalar>& points) {
  constexpr Index samples = 48;  // Edges.
  constexpr Index crowd = 16;    // Points.
  const std::vector<Index> probes = evenly_spaced(points.rows(), 1500);
  const std::vector<Index> picks = evenly_spaced(faces.rows(), samples);
  Index crowded = 0;
  for (Index i = 0; i < std::ssize(picks); ++i) {
    const Eigen::RowVector3<Scalar> a = points.row(faces(picks[i], i % 3));
    const Eigen::RowVector3<Scalar> b = points.row(faces(picks[i], (i + 1) % 3));
    Index inside = 0;
    for (const Index v : probes) {
      inside += (points.row(v) - a).dot(points.row(v) - b) < 0 ? 1 : 0;
    }
    crowded += inside > 2 && inside * points.rows() > crowd * std::ssize(probes) ? 1 : 0;
  }
  return 3 * crowded <= std::ssize(picks);
}

/// Whether `points`, under the faces of `mesh`, are that mesh in another pose and unit.
template <Real Scalar>
[[nodiscard]] bool is_another_pose(const Mesh<Scalar>& mesh, const Vertices<Scalar>& points) {
  constexpr Index samples = 4096;      // Faces.
  constexpr Scalar max_stretch = 1.6;  // Of four edges in five.
  constexpr Scalar tear = 8;           // Times an edge's own length, and the usual one.
  constexpr Scalar max_torn = 0.002;   // Of the edges.
  std::vector<Scalar> ratios, lengths;
  for (const Index f : evenly_spaced(mesh.faces.rows(), samples)) {
    for (Index k = 0; k < 3; ++k) {
      const auto length = [&](const Vertices<Scalar>& pose) {
        return (pose.row(mesh.faces(f, k)) - pose.row(mesh.faces(f, (k + 1) % 3))).norm();
      };
      if (!(length(mesh.vertices) > 0)) continue;
      lengths.push_back(length(points));
      ratios.push_back(lengths.back() / length(mesh.vertices));
    }
  }
  if (ratios.empty()) return false;
  const auto median = [](std::vector<Scalar> values) {
    std::nth_element(values.begin(), values.begin() + std::ssize(values) / 2, values.end());
    return values[values.size() / 2];
  };
  const Scalar scale = median(ratios);
  const Scalar usual = median(lengths);
  Scalar stretched = 0, torn = 0;
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    stretched += ratios[i] < scale * max_stretch && ratios[i] > scale / max_stretch ? 0 : 1;
    torn += ratios[i] > tear * scale && lengths[i] > tear * usual ? 1 : 0;
  }
  const auto count = static_cast<Scalar>(ratios.size());
  return 5 * stretched <= count && torn <= max_torn * count;
}

/// The distinct positions of a mesh's vertices.
template <Real Scalar>
struct Positions {
  std::vector<Eigen::Vector3<Scalar>> points;
  std::vector<int> vertex_at;  ///< For each point, the first vertex there.
  std::vector<int> point_of;   ///< For each vertex; -1 if it is left out.

  Positions(const Mesh<Scalar>& mesh, bool used_only) : point_of(mesh.vertices.rows(), -1) {
    const std::vector<char> used = used_vertices(
        {mesh.faces.data(), static_cast<std::size_t>(mesh.faces.size())}, mesh.vertices.rows());
    const std::vector<int> place_of = dynsurf::weld(mesh.vertices, Faces()).welded_of;
    std::vector<int> point_at(place_of.size(), -1);
    for (int v = 0; v < mesh.vertices.rows(); ++v) {
      if (used_only && used[v] == 0) continue;
      if (point_at[place_of[v]] < 0) {
        point_at[place_of[v]] = static_cast<int>(points.size());
        points.emplace_back(mesh.vertices(v, 0), mesh.vertices(v, 1), mesh.vertices(v, 2));
        vertex_at.push_back(v);
      }
      point_of[v] = point_at[place_of[v]];
    }
  }
};

/// The directed edges of `faces`, sorted, with each vertex v called `name(v)`.
template <class Name>
[[nodiscard]] std::vector<std::int64_t> directed_edges(const Faces& faces, const Name& name) {
  std::vector<std::int64_t> edges;
  for (Index f = 0; f < faces.rows(); ++f) {
    for (Index k = 0; k < 3; ++k) {
      edges.push_back(name(faces(f, k)) * (std::int64_t{1} << 32) + name(faces(f, (k + 1) % 3)));
    }
  }
  std::sort(edges.begin(), edges.end());
  return edges;
}

[[nodiscard]] inline Correspondence same_numbers(Index count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return {numbers, numbers};
}

/// The correspondence of two meshes of one shape, by their positions alone.
///
/// Where the shape is symmetric the copy was not turned, if that fits. Otherwise it kept the most
/// edges; then its numbers; then it was turned between y-up and z-up.
template <Real Scalar>
[[nodiscard]] Correspondence match_positions(const Mesh<Scalar>& copy,
                                             const Mesh<Scalar>& original) {
  using Fit = typename CopyAlignment<Scalar>::Fit;
  const bool used_only = copy.faces.size() > 0 && original.faces.size() > 0;
  const Positions<Scalar> from(copy, used_only), to(original, used_only);
  const CopyAlignment<Scalar> alignment(from.points, to.points);
  std::vector<Fit> fits = alignment.fits();
  Scalar least = 1;
  for (const Fit& fit : fits) least = std::min(least, fit.error);
  constexpr Scalar rounding = 1e-3;  // In tolerances.
  constexpr Scalar as_good = 1.5;    // Times the least error.
  std::erase_if(fits, [&](const Fit& fit) { return fit.error > as_good * least + rounding; });
  if (fits.empty()) return {};

  const auto partner = [&](const Fit& fit, int v) {
    return from.point_of[v] < 0 ? -1 : fit.nearest[from.point_of[v]];
  };
  const auto keeps_numbers = [&](const Fit& fit) {
    bool keeps = copy.vertices.rows() == original.vertices.rows();
    for (Index v = 0; keeps && v < copy.vertices.rows(); ++v) {
      keeps = alignment.takes(fit, copy.vertices.row(v), original.vertices.row(v));
    }
    return keeps;
  };
  std::size_t best = 0;
  if (fits.size() > 1) {
    const auto edges = directed_edges(original.faces, [&](int v) { return to.point_of[v]; });
    std::vector<std::tuple<bool, Index, bool, bool>> ranks;
    for (const Fit& fit : fits) {
      Index kept = 0;
      for (const auto edge : directed_edges(copy.faces, [&](int v) { return partner(fit, v); })) {
        kept += std::binary_search(edges.begin(), edges.end(), edge) ? 1 : 0;
      }
      ranks.emplace_back(fit.rotation.trace() == 3, kept, keeps_numbers(fit),
                         fit.rotation(0, 0) == 1 && fit.rotation(1, 1) == 0);
    }
    best = std::max_element(ranks.begin(), ranks.end()) - ranks.begin();
    if (std::count(ranks.begin(), ranks.end(), ranks[best]) > 1) return {.ambiguous = true};
  }
  if (keeps_numbers(fits[best])) return same_numbers(copy.vertices.rows());
  Correspondence result;
  const auto vertex = [&](int point) { return point < 0 ? -1 : to.vertex_at[point]; };
  for (int v = 0; v < copy.vertices.rows(); ++v) {
    result.original_of.push_back(vertex(partner(fits[best], v)));
  }
  for (const int point : to.point_of) result.named_as.push_back(vertex(point));
  return result;
}

/// The correspondence by position or else, for a copy in another pose, by number. Either mesh may
/// have no faces.
template <Real Scalar>
[[nodiscard]] Correspondence match_vertices(const Mesh<Scalar>& copy,
                                            const Mesh<Scalar>& original) {
  const Index count = original.vertices.rows();
  if (count == 0 || copy.vertices.rows() == 0) return {};
  if (copy.vertices.rows() != count) return match_positions(copy, original);
  // Saved in floats, a copy far from the origin has only its faces left to show what it is.
  bool rounded = true;
  for (Index i = 0; rounded && i < 3 * count; ++i) {
    const Scalar x = original.vertices.data()[i];
    rounded = std::abs(copy.vertices.data()[i] - x) <=
              std::numeric_limits<float>::epsilon() * std::abs(x);
  }
  const bool same_faces =
      copy.faces.size() == original.faces.size() &&
      std::equal(copy.faces.data(), copy.faces.data() + copy.faces.size(), original.faces.data());
  if (rounded && (same_faces || original.faces.size() == 0)) return same_numbers(count);
  const bool posed = is_another_pose(copy, original.vertices);
  if (posed && same_faces) return same_numbers(count);
  Correspondence found = match_positions(copy, original);
  return found.original_of.empty() && !found.ambiguous && posed ? same_numbers(count) : found;
}

}  // namespace dynsurf::detail
