#pragma once
/// @file
/// Curvature with one frame in each SIMD lane.

#include <dynsurf/geometry/detail/cubic_fit.hpp>
#include <dynsurf/geometry/detail/shape_operator.hpp>
#include <dynsurf/geometry/detail/smoothing.hpp>

#include <array>
#include <vector>

namespace dynsurf::detail {

/// The curvature tensors of one frame in each lane. Reuse an object to reuse its memory.
template <Lane L>
class CurvatureField {
 public:
  /// Fits the `positions` of a `Topology` or a `Tile`, which must last while the field is read.
  /// @throws InvalidInput if they differ in size.
  void fit(const std::vector<Vec3<L>>& positions, const Stencil& stencil);

  /// Improves the fit of a whole mesh that `is_clean_with_slivers`.
  void refit(const std::vector<Vec3<L>>& positions) {
    refit_cubics(positions, *stencil_.neighbours, tensors_,
                 [&](Index v) { return elements_[v].normal; });
  }

  /// Smooths the tensors of a whole mesh, on top of any smoothing before. Undefined ones do not
  /// spread.
  void smooth(const Smoothing& smoothing) { smoothing.apply(stencil_, tensors_, scratch_); }

  /// The area of the surface, or of a tile's own part of it.
  [[nodiscard]] const L& area() const { return area_; }
  /// The normal and the area at vertex `v`.
  [[nodiscard]] const SurfaceElement<L>& element(Index v) const { return elements_[v]; }

  /// The curvature at vertex `v`.
  [[nodiscard]] ShapeOperator<L> operator[](Index v) const {
    return {tensors_[v], elements_[v].normal, sites_[v], is_manifold(v) ? L(1) : undefined<L>()};
  }
  /// The entries of its matrix.
  [[nodiscard]] std::array<L, 6> shape_operator(Index v) const { return (*this)[v].entries(); }

 private:
  [[nodiscard]] bool is_manifold(Index v) const {
    return stencil_.status[v] != VertexStatus::non_manifold;
  }

  Stencil stencil_;
  std::vector<SurfaceElement<L>> elements_;
  std::vector<Vec3<L>> sites_;
  std::vector<CurvatureTensor<L>> tensors_;
  std::vector<CurvatureTensor<L>> scratch_;
  L area_ = L(0);
};

template <Lane L>
void CurvatureField<L>::fit(const std::vector<Vec3<L>>& positions, const Stencil& stencil) {
  stencil_ = stencil;
  surface_elements(positions, stencil, elements_, &sites_);
  for (Index v = 0; v < std::ssize(stencil.status); ++v) {
    if (stencil.status[v] == VertexStatus::boundary)
      refine_rim(positions, *stencil.neighbours, v, elements_[v], sites_[v]);
  }
  tensors_.resize(stencil.own);
  area_ = L(0);
  for (Index v = 0; v < stencil.own; ++v) {
    const auto& [normal, area] = elements_[v];
    tensors_[v] = fit_ring(normal, is_manifold(v) ? area : L(0), [&](const auto& add) {
      for (const int w : (*stencil.neighbours)[v]) add(sites_[w] - sites_[v], elements_[w].normal);
    });
    area_ += simd::select(area > L(0), area, L(0));
  }
}

}  // namespace dynsurf::detail

#ifdef DYNSURF_SEPARATE_COMPILATION
/// @cond
namespace dynsurf {
extern template void detail::CurvatureField<Lanes<float>>::fit(
    const std::vector<Vec3<Lanes<float>>>&, const Stencil&);
}  // namespace dynsurf
/// @endcond
#endif
