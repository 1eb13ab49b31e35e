#pragma once
/// @file
/// A tracker's folder under the vertex numbers of the mesh that labels refer to.

#include <dynsurf/io/tracked_folder.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

namespace dynsurf::detail {

/// A `CorrectedSequence`. Vertices that were not tracked are in no face, and lie on the first that
/// was.
class RenumberedFolder {
 public:
  /// Unless `as_source`, the folder keeps its own numbers.
  RenumberedFolder(const FileSequence<float>& frames, bool as_source)
      : folder_(frames), faces_(frames.faces()), offset_(frames.offset()) {
    for (Index t = 0; t < size(); ++t) lost_.push_back(folder_.lost(t));
    if (!as_source) return;
    const std::vector<int> source_of = folder_.source_vertices();
    row_of_.resize(folder_.source_vertex_count());
    for (int row = 0; const int v : source_of) row_of_[v] = row++;
    for (int& corner : std::span(faces_.data(), faces_.size())) corner = source_of[corner];
  }

  [[nodiscard]] Index size() const { return folder_.size(); }
  [[nodiscard]] const Faces& faces() const { return faces_; }
  [[nodiscard]] const Eigen::RowVector3d& offset() const { return offset_; }
  [[nodiscard]] const std::vector<bool>& lost() const { return lost_; }
  [[nodiscard]] bool lost(Index t) const { return lost_[t]; }
  [[nodiscard]] Vertices<float> vertices(Index t) const { return spread(folder_.vertices(t)); }
  [[nodiscard]] CurvatureTensors curvature(Index t) const { return spread(folder_.curvature(t)); }

 private:
  template <class Rows>
  [[nodiscard]] Rows spread(Rows rows) const {
    if (row_of_.empty()) return rows;
    Rows all(std::ssize(row_of_), rows.cols());
    for (Index v = 0; v < all.rows(); ++v) {
      for (Index k = 0; k < all.cols(); ++k) all(v, k) = rows(row_of_[v], k);
    }
    return all;
  }

  TrackedFolder folder_;
  Faces faces_;
  Eigen::RowVector3d offset_;
  std::vector<bool> lost_;
  std::vector<int> row_of_;
};

/// As in "the tracker lost 3 of 40 frames, which are left out: 7, 11 to 12"; empty if it lost none.
/// `lost` is of the frames of `range`.
[[nodiscard]] inline std::string describe_losses(const std::vector<bool>& lost,
                                                 const FrameRange& range) {
  std::string runs;
  const Index count = std::ssize(lost);
  for (Index t = 0; t < count; ++t) {
    if (!lost[t]) continue;
    const bool first = t == 0 || !lost[t - 1];
    if (!first && t + 1 < count && lost[t + 1]) continue;
    runs += concat(!first ? " to " : runs.empty() ? "" : ", ", range.begin + t * range.step);
  }
  if (runs.empty()) return runs;
  return concat("the tracker lost ", std::count(lost.begin(), lost.end(), true), " of ", count,
                " frames, which are left out: ", runs);
}

/// The mean distance from a sample of `points` to the nearest of `others`.
template <Real Scalar>
[[nodiscard]] Scalar mean_gap(const Vertices<Scalar>& points, const Vertices<Scalar>& others) {
  constexpr Index samples = 256;
  Scalar sum = 0;
  for (const Index v : evenly_spaced(points.rows(), samples)) {
    Scalar least = std::numeric_limits<Scalar>::infinity();
    for (Index u = 0; u < others.rows(); ++u) {
      least = std::min(least, (points.row(v) - others.row(u)).squaredNorm());
    }
    sum += std::sqrt(least);
  }
  return sum / static_cast<Scalar>(std::min(samples, points.rows()));
}

}  // namespace dynsurf::detail
