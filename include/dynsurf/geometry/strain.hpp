#pragma once
/// @file
/// How far a surface is stretched from a rest pose.

#include <dynsurf/core/detail/memory.hpp>
#include <dynsurf/geometry/detail/smoothing.hpp>
#include <dynsurf/geometry/frame_block.hpp>
#include <dynsurf/geometry/normals.hpp>

#include <array>
#include <vector>

namespace dynsurf {

/// How to estimate strain.
struct StrainOptions {
  /// The standard deviation of a Gaussian smoothing along the rest pose, in its units.
  double scale = 0;
};

/// Relative changes: 0 for a rigid motion, 0.1 for 10% more, -0.1 for 10% less.
/// They are NaN at a vertex whose faces have no area at rest.
template <class T>
struct Strain {
  T major;  ///< Of length, in the direction that is stretched most.
  T minor;  ///< Of length, across that.
  T area;   ///< Of area.
};

/// The shape of every face at rest, which strain is measured against.
class RestShape {
 public:
  /// A face in a frame of its own plane: the axes are `a·e₁` and `b·e₁ + c·e₂` of its edges.
  struct Face {
    double a = 0;     ///< See above.
    double b = 0;     ///< See above.
    double c = 0;     ///< See above.
    double area = 0;  ///< 0 if the face is degenerate.
  };

  /// From #V × 3 positions. `topology` must outlive it.
  /// @throws InvalidInput if they do not match or are not finite, or the scale is out of range.
  template <VertexMatrix V>
  RestShape(const V& vertices, const Topology& topology, const StrainOptions& options = {})
      : topology_(&topology), smoothing_(vertices, topology, options.scale) {
    const auto points = detail::checked_points(vertices, topology);
    faces_.reserve(topology.faces().rows());
    for (const auto face : topology.faces().rowwise()) {
      faces_.push_back(
          flatten(points[face[1]] - points[face[0]], points[face[2]] - points[face[0]]));
    }
  }

  /// The connectivity.
  [[nodiscard]] const Topology& topology() const { return *topology_; }
  /// The smoothing of the options.
  [[nodiscard]] const detail::Smoothing& smoothing() const { return smoothing_; }
  /// Row `f` of the topology's faces.
  [[nodiscard]] const Face& face(Index f) const { return faces_[f]; }

 private:
  template <class = void>
  static Face flatten(const Eigen::Vector3d& first, const Eigen::Vector3d& second) {
    const double twice_area = first.cross(second).norm();
    constexpr double sliver = 1e-6;  // Height over length, below which float cannot tell a stretch.
    if (twice_area <= sliver * (first.squaredNorm() + second.squaredNorm())) return {};
    const double base = first.norm();
    return {1 / base, -first.dot(second) / (base * twice_area), base / twice_area, twice_area / 2};
  }

  const Topology* topology_;
  detail::Smoothing smoothing_;
  std::vector<Face> faces_;
};

namespace detail {

/// The strain of one frame in each lane. Reuse an object to reuse its memory.
///
/// Each face's principal stretches are exact; a vertex has their mean, weighted by area at rest.
template <Lane L>
class StrainField {
 public:
  /// Compares #V `positions` with `rest`. @throws InvalidInput if they differ in size.
  void fit(const std::vector<Vec3<L>>& positions, const RestShape& rest) {
    const Faces& faces = rest.topology().faces();
    require_vertex_count(std::ssize(positions), rest.topology().vertex_count());
    const L zero(0);
    sums_.assign(positions.size(), {zero, zero, zero, zero});
    for (Index f = 0; f < faces.rows(); ++f) {
      const auto& [a, b, c, area] = rest.face(f);
      const Vec3<L> first = positions[faces(f, 1)] - positions[faces(f, 0)];
      const Vec3<L> second = positions[faces(f, 2)] - positions[faces(f, 0)];
      const Vec3<L> x = splat<L>(a) * first;
      const Vec3<L> y = splat<L>(b) * first + splat<L>(c) * second;
      // The singular values of [x y].
      const L difference = splat<L>(0.5) * (dot(x, x) - dot(y, y));
      const L major = simd::sqrt(dot(y, y) + difference +
                                 simd::sqrt(difference * difference + dot(x, y) * dot(x, y)));
      const L product = simd::sqrt(dot(cross(x, y), cross(x, y)));
      const L minor = simd::select(major > zero, product / major, major);
      const L weight = splat<L>(area);
      for (const int v : faces.row(f)) {
        sums_[v][0] += weight;
        sums_[v][1] += weight * major;
        sums_[v][2] += weight * minor;
        sums_[v][3] += weight * product;
      }
    }
    rest.smoothing().apply(rest.topology(), sums_, scratch_);
  }

  /// The strain at vertex `v`.
  [[nodiscard]] Strain<L> operator[](Index v) const {
    const auto& [weight, major, minor, area] = sums_[v];
    const L one(1);
    const L scale = simd::select(weight > L(0), one / weight, undefined<L>());
    return {scale * major - one, scale * minor - one, scale * area - one};
  }

 private:
  std::vector<std::array<L, 4>> sums_;
  std::vector<std::array<L, 4>> scratch_;
};

}  // namespace detail

/// The strain at each of #V `vertices`.
/// @throws InvalidInput if they do not match `rest`.
template <VertexMatrix V>
[[nodiscard]] Strain<Vector<typename V::Scalar>> strain(const V& vertices, const RestShape& rest) {
  using Values = Vector<typename V::Scalar>;
  detail::StrainField<typename V::Scalar> field;
  field.fit(detail::single_frame(detail::VertexView(vertices)), rest);
  const Index count = vertices.rows();
  Strain<Values> result{Values(count), Values(count), Values(count)};
  for (Index v = 0; v < count; ++v) {
    const auto [major, minor, area] = field[v];
    result.major[v] = major;
    result.minor[v] = minor;
    result.area[v] = area;
  }
  return result;
}

/// The strain in every frame: #frames × #V each.
/// @throws InvalidInput if a frame does not match `rest`.
template <TrackedSequence S>
[[nodiscard]] Strain<RowMatrix<SequenceScalar<S>>> strain(const S& sequence,
                                                          const RestShape& rest) {
  using L = Lanes<SequenceScalar<S>>;
  using Values = RowMatrix<SequenceScalar<S>>;
  const Index frames = sequence.size();
  const Index count = rest.topology().vertex_count();
  const auto room = [&] { return detail::large_matrix<Values>(frames, count); };
  Strain<Values> result{room(), room(), room()};
  struct Work {
    std::vector<Vec3<L>> positions;
    detail::StrainField<L> field;
  };
  for_each_block<L, Work>(sequence, count, [&](const FrameBlock<L>& block, Work& work) {
    block.gather(work.positions);
    work.field.fit(work.positions, rest);
    const auto store = [&](Values& values, L Strain<L>::* member) {
      store_rows<L>(values.middleRows(block.first(), block.count()),
                    [&](Index v) { return work.field[v].*member; });
    };
    store(result.major, &Strain<L>::major);
    store(result.minor, &Strain<L>::minor);
    store(result.area, &Strain<L>::area);
  });
  return result;
}

}  // namespace dynsurf
