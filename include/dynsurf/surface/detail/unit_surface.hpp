#pragma once
/// @file
/// Any tracked sequence as features see it: welded, wound outward, centred and of area 1.

#include <dynsurf/mesh/measures.hpp>
#include <dynsurf/mesh/seams.hpp>
#include <dynsurf/mesh/sequence.hpp>
#include <dynsurf/surface/detail/read_ahead.hpp>
#include <dynsurf/surface/feature.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

namespace dynsurf::detail {

/// A `TrackedSequence` of one type, whatever it wraps, so that the kernels are compiled once.
/// The wrapped sequence must outlive it.
class UnitSurface {
 public:
  template <TrackedSequence S>
  explicit UnitSurface(const S& sequence) : lost_(sequence.size()) {
    if constexpr (CorrectedSequence<S>) {
      for (Index t = 0; t < size(); ++t) lost_[t] = sequence.lost(t);
    }
    first_ = std::find(lost_.begin(), lost_.end(), false) - lost_.begin();
    require(first_ < size(), "the sequence has no frame", size() > 0 ? " that was not lost" : "");

    using Scalar = SequenceScalar<S>;
    const Vertices<double> first = sequence.vertices(first_).template cast<double>();
    const auto early = std::make_shared<std::vector<Vertices<Scalar>>>();
    if constexpr (!std::is_reference_v<decltype(sequence.vertices(0))>) {
      early->resize(std::min<Index>(size(), most_early_values / (first.size() + 1)));
      ahead_ = std::make_shared<ReadAhead>(first_ + 1, std::ssize(*early),
                                           [&sequence, early, lost = lost_](Index t) {
                                             if (!lost[t]) (*early)[t] = sequence.vertices(t);
                                           });
    }
    Vector<double> areas;
    meanwhile({[&] {
      seamless_ = outward_seamless(first, sequence.faces().template cast<int>());
      areas = dynsurf::vertex_areas(first, seamless_.topology);
    }});
    const double unit = std::sqrt(areas.sum());
    unit_ = unit;
    require(unit > 0 && std::isfinite(unit), "the surface's area is ", areas.sum());
    const Eigen::RowVector3<Scalar> centre =
        (areas.transpose() * first / areas.sum()).template cast<Scalar>();
    vertices_ = [&sequence, early, centre, scale = static_cast<Scalar>(1 / unit)](Index t) {
      const auto scaled = [&](const auto& own) -> Vertices<float> {
        return ((own.rowwise() - centre) * scale).template cast<float>();
      };
      const bool read = t < std::ssize(*early) && (*early)[t].size() > 0;
      Vertices<float> frame = read ? scaled((*early)[t]) : scaled(sequence.vertices(t));
      require(std::isfinite(frame.sum()), "frame ", t, " has a coordinate that is not finite");
      return frame;
    };
    if constexpr (CorrectedSequence<S>) {
      curvature_ = [&sequence, unit, count = first.rows()](Index t) -> CurvatureTensors {
        const CurvatureTensors tensors = sequence.curvature(t);
        require(tensors.rows() == count, "frame ", t, " has curvature at ", tensors.rows(),
                " of its ", count, " vertices");
        return tensors * static_cast<float>(unit);
      };
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(lost_); }
  [[nodiscard]] const Seamless& seamless() const { return seamless_; }
  [[nodiscard]] const Faces& faces() const { return seamless_.topology.faces(); }
  /// A lost frame reads as the first that is not.
  [[nodiscard]] Vertices<float> vertices(Index t) const { return vertices_(lost_[t] ? first_ : t); }
  [[nodiscard]] const std::vector<bool>& lost() const { return lost_; }
  [[nodiscard]] bool is_corrected() const { return static_cast<bool>(curvature_); }
  [[nodiscard]] CurvatureTensors curvature(Index t) const { return curvature_(t); }

  /// Runs `tasks` side by side. Threads that have none read frames ahead, so the tasks must not.
  void meanwhile(std::initializer_list<std::function<void()>> tasks) const {
    ahead_->run_beside(tasks);
  }

  /// The length of its unit in the sequence's.
  [[nodiscard]] double unit() const { return unit_; }

  /// Takes the first frame that is not lost for lost too. Another must follow it.
  void lose_first() { lost_[first_++] = true; }
  /// Leaves the curvature to be measured on the vertices.
  void drop_correction() { curvature_ = nullptr; }

  /// Takes each vertex v from x to `scales[v]` x + `shifts.row(v)`.
  template <Real Scalar>
  void rescale(const Vector<Scalar>& scales, const Vertices<Scalar>& shifts) {
    vertices_ = [before = std::move(vertices_), scales, shifts](Index t) {
      Vertices<Scalar> frame = before(t);
      for (Index v = 0; v < std::min(frame.rows(), scales.size()); ++v)
        frame.row(v) = scales[v] * frame.row(v) + shifts.row(v);
      return frame;
    };
    if (!curvature_) return;
    curvature_ = [before = std::move(curvature_), scales](Index t) {
      CurvatureTensors tensors = before(t);
      for (Index v = 0; v < tensors.rows(); ++v) tensors.row(v) /= scales[v];
      return tensors;
    };
  }

 private:
  static constexpr Index most_early_values = Index{1} << 23U;  // Coordinates that are read ahead.

  std::shared_ptr<ReadAhead> ahead_ = std::make_shared<ReadAhead>();
  Seamless seamless_;
  std::vector<bool> lost_;
  Index first_ = 0;
  double unit_ = 1;
  std::function<Vertices<float>(Index)> vertices_;
  std::function<CurvatureTensors(Index)> curvature_;
};

}  // namespace dynsurf::detail
