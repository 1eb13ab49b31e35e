#pragma once
/// @file
/// Curvature of one mesh, with a run of its vertices in the SIMD lanes.

#include <dynsurf/geometry/detail/cubic_fit.hpp>
#include <dynsurf/geometry/detail/smoothing.hpp>
#include <dynsurf/geometry/detail/vertex_run.hpp>

#include <algorithm>
#include <functional>
#include <vector>

namespace dynsurf::detail {

/// The same steps as `CurvatureField`'s. A face is measured at each corner, so nothing is
/// scattered.
template <Real Scalar>
class MeshCurvature {
 public:
  using L = Lanes<Scalar>;
  using Run = VertexRun<L>;

  /// `topology` must outlive it.
  MeshCurvature(const VertexView<Scalar>& points, const Topology& topology,
                const Smoothing& smoothing)
      : topology_(topology),
        positions_(single_frame(points)),
        elements_(points.size()),
        sites_(points.size()),
        tensors_(points.size()),
        manifold_(points.size()) {
    require_vertex_count(points.size(), topology.vertex_count());
    std::ranges::transform(topology.statuses(), manifold_.begin(), [](VertexStatus status) {
      return status == VertexStatus::non_manifold ? undefined<Scalar>() : 1;
    });
    for_each_run([&](const Run& run) { find_normals(run); });
    refine_rim_normals(positions_, topology, elements_, sites_);
    for_each_run([&](const Run& run) { fit_rings(run); });
    if (is_clean_with_slivers(positions_, topology))
      refit_cubics(positions_, topology, elements_, tensors_);
    std::vector<CurvatureTensor<Scalar>> scratch;
    smoothing.apply(topology, tensors_, scratch);
    for (const SurfaceElement<Scalar>& element : elements_)
      area_ += element.area > 0 ? element.area : 0;
  }

  /// Calls `body(run, shape, curvature)` for all vertices, from several threads.
  template <class Body>
  void read(const Body& body) const {
    const L gentlest = gentlest_curvature(L(area_));
    for_each_run([&](const Run& run) {
      const auto tensor = Run::gather(tensors_, run.own());
      const auto element = Run::gather(elements_, run.own());
      const auto site = Run::gather(sites_, run.own());
      const ShapeOperator<L> shape{tensor, element.normal, site, Run::gather(manifold_, run.own())};
      body(run, shape, shape.principal().or_below(gentlest));
    });
  }

 private:
  template <class Body>
  void for_each_run(const Body& body) const {
    parallel_chunks(topology_.vertex_count(), tile_size, [&](Index begin, Index end) {
      for (Index v = begin; v < end; v += Run::width) body(Run(v, end));
    });
  }

  void find_normals(const Run& run) {
    const L zero(0);
    const auto centre = Run::gather(positions_, run.own());
    SurfaceElement<L> element{{zero, zero, zero}, zero};
    Vec3<L> site{zero, zero, zero};
    run.for_each_entry(
        topology_.outgoing(), [](int v) { return ~v; },
        [&](const typename Run::Numbers& edges) {
          typename Run::Numbers heads, apexes;
          for (Index i = 0; i < Run::width; ++i) {
            const int h = std::max(edges[i], 0);
            const int ended =
                edges[i] >> 31;  // Then the face is the vertex thrice, and has no area.
            heads[i] = (topology_.head(h) & ~ended) | (~edges[i] & ended);
            apexes[i] = (topology_.apex(h) & ~ended) | (~edges[i] & ended);
          }
          const FaceShare<L> face{Run::gather(positions_, heads) - centre,
                                  Run::gather(positions_, apexes) - centre};
          face.add_to(element);
          site += face.to_centre();
        });
    finish_element(element, site, centre);
    run.store(element, elements_.data());
    run.store(site, sites_.data());
  }

  void fit_rings(const Run& run) {
    const auto element = Run::gather(elements_, run.own());
    const auto site = Run::gather(sites_, run.own());
    const L weight = simd::select(Run::gather(manifold_, run.own()) > L(0), element.area, L(0));
    const auto for_each_neighbour = [&](const auto& add) {
      run.for_each_entry(
          topology_.neighbours(), std::identity(), [&](const typename Run::Numbers& ring) {
            add(Run::gather(sites_, ring) - site, Run::gather(elements_, ring).normal);
          });
    };
    run.store(fit_ring(element.normal, weight, for_each_neighbour), tensors_.data());
  }

  const Topology& topology_;
  std::vector<Vec3<Scalar>> positions_;
  std::vector<SurfaceElement<Scalar>> elements_;
  std::vector<Vec3<Scalar>> sites_;
  std::vector<CurvatureTensor<Scalar>> tensors_;
  std::vector<Scalar> manifold_;  // As in `ShapeOperator`.
  Scalar area_ = 0;
};

}  // namespace dynsurf::detail
