#pragma once
/// @file
/// Curvature of one mesh, with a run of its faces or vertices in the SIMD lanes.

#include <dynsurf/geometry/detail/cubic_fit.hpp>
#include <dynsurf/geometry/detail/lane_records.hpp>
#include <dynsurf/geometry/detail/smoothing.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

namespace dynsurf::detail {

/// What the neighbours of a vertex need of it. Eight scalars move as one.
template <Lane L>
struct VertexRecord {
  SurfaceElement<L> element;
  Vec3<L> site;
  L manifold;  ///< As in `ShapeOperator`.
};

/// The steps of `CurvatureField`, for a single frame.
template <Real Scalar>
class MeshCurvature {
 public:
  using L = Lanes<Scalar>;

  MeshCurvature(const VertexView<Scalar>& points, const Topology& topology,
                const Smoothing& smoothing)
      : records_(points.size()), tensors_(points.size()) {
    require_vertex_count(points.size(), topology.vertex_count());
    const std::vector<Vec3<Scalar>> positions = single_frame(points);
    add_faces(positions, topology.faces());
    for_each_run([&](const LaneRun<L>& run) {
      auto record = run.template load<VertexRecord<L>>(records_);
      finish_element(record.element, record.site, run.template load<Vec3<L>>(positions));
      record.manifold = L(1);
      run.store(record, records_.data());
    });
    for (Index v = 0; v < points.size(); ++v) {
      auto& [element, site, manifold] = records_[v];
      area_ += element.area > 0 ? element.area : 0;
      if (topology.status(v) == VertexStatus::non_manifold) manifold = undefined<Scalar>();
      if (topology.status(v) == VertexStatus::boundary)
        refine_rim(positions, topology.neighbours(), v, element, site);
    }
    for_each_run([&](const LaneRun<L>& run) { fit_rings(run, topology.neighbours()); });
    if (is_clean_with_slivers(positions, topology)) {
      refit_cubics(positions, topology.neighbours(), tensors_,
                   [&](Index v) { return records_[v].element.normal; });
    }
    std::vector<CurvatureTensor<Scalar>> scratch;
    smoothing.apply(topology, tensors_, scratch);
  }

  /// Calls `body(run, shape, curvature)` for all vertices, from several threads.
  template <class Body>
  void read(const Body& body) const {
    const L gentlest = gentlest_curvature(L(area_));
    for_each_run([&](const LaneRun<L>& run) {
      const auto tensor = run.template load<CurvatureTensor<L>>(tensors_);
      const auto record = run.template load<VertexRecord<L>>(records_);
      const ShapeOperator<L> shape{tensor, record.element.normal, record.site, record.manifold};
      body(run, shape, shape.principal().or_below(gentlest));
    });
  }

 private:
  static constexpr Index width = lane_count<L>;

  template <class Body>
  void for_each_run(const Body& body) const {
    constexpr Index task = 16384;  // Vertices: a smaller mesh is done before a thread has woken.
    parallel_chunks(std::ssize(records_), task, [&](Index begin, Index end) {
      for (Index v = begin; v < end; v += width) body(LaneRun<L>(v, end));
    });
  }

  void add_faces(const std::vector<Vec3<Scalar>>& positions, const Faces& faces) {
    for (Index f = 0; f < faces.rows(); f += width) {
      const LaneRun<L> run(f, faces.rows());
      std::array<Vec3<L>, 3> corners;
#pragma GCC unroll 3
      for (Index k = 0; k < 3; ++k) {
        corners[k] = gather_records<L, Vec3<L>>(
            [&](Index lane) -> const auto& { return positions[faces(run[lane], k)]; });
      }
      const FaceShare<L> face{corners[1] - corners[0], corners[2] - corners[0]};
      const Vec3<L> to_centre = face.to_centre();
#pragma GCC unroll 3
      for (Index k = 0; k < 3; ++k) {
        const VertexRecord<L> share{face.share(),
                                    to_centre - face.weight() * (corners[k] - corners[0]), L(0)};
        run.scatter(share, records_.data(), faces.col(k).tail(faces.rows() - f), std::plus());
      }
    }
  }

  void fit_rings(const LaneRun<L>& run, const IndexLists& neighbours) {
    const auto own = run.template load<VertexRecord<L>>(records_);
    std::array<int, width> begin;
    std::array<Scalar, width> sizes;
    int longest = 0;
    for (Index lane = 0; lane < width; ++lane) {
      begin[lane] = neighbours.offsets[run[lane]];
      const int size = neighbours.offsets[run[lane] + 1] - begin[lane];
      sizes[lane] = static_cast<Scalar>(size);
      longest = std::max(longest, size);
    }
    const auto for_each_neighbour = [&](const auto& add) {
      const int last = static_cast<int>(neighbours.items.size()) - 1;
      for (int k = 0; k < longest; ++k) {
        // A lane whose ring has ended reads on into the next ring, and is masked.
        const auto other = gather_records<L, VertexRecord<L>>([&](Index lane) -> const auto& {
          return records_[neighbours.items[std::min(begin[lane] + k, last)]];
        });
        const auto inside = splat<L>(k) < simd::load<L>(sizes.data());
        const auto kept = [&](const Vec3<L>& a) {
          return Vec3<L>{simd::select(inside, a.x, L(0)), simd::select(inside, a.y, L(0)),
                         simd::select(inside, a.z, L(0))};
        };
        add(kept(other.site - own.site), kept(other.element.normal));
      }
    };
    const L weight = simd::select(own.manifold > L(0), own.element.area, L(0));
    run.store(fit_ring(own.element.normal, weight, for_each_neighbour), tensors_.data());
  }

  std::vector<VertexRecord<Scalar>> records_;
  std::vector<CurvatureTensor<Scalar>> tensors_;
  Scalar area_ = 0;
};

}  // namespace dynsurf::detail
