#pragma once
/// @file
/// Looks at a few frames of a take, for its floor, its subjects and the best template.

#include <dynsurf/core/progress.hpp>
#include <dynsurf/track/detail/floor_finding.hpp>
#include <dynsurf/track/detail/limb_spread.hpp>

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace dynsurf::detail::tracking {

/// The subjects in one frame, in the survey's units.
struct Subjects {
  std::vector<bool> chosen;  ///< For each piece.
  int count = 0;
  float area = 0, volume = 0, spread = 0;
  Point centre{};
};

/// Centres a surface's box, and makes its longest side as long as a person is tall.
[[nodiscard]] inline Units units_around(const VertexView<double>& vertices) {
  Units units{.length = 0};
  for (int k = 0; k < 3; ++k) {
    double low = vertices(0, k), high = low;
    for (Index v = 0; v < vertices.size(); ++v) {
      low = std::min(low, vertices(v, k));
      high = std::max(high, vertices(v, k));
    }
    units.origin[k] = (low + high) / 2;
    units.length = std::max(units.length, (high - low) / 100);
  }
  if (!(units.length > 0)) units.length = 1;
  return units;
}

/// Reads only as many frames as its questions need.
template <class = void>
class Survey {
 public:
  using Frames = std::function<RawSurface(Index)>;

  /// Looks for a floor, unless one is given or `has_floor` is false.
  /// @throws InvalidInput if every frame is empty.
  Survey(Index size, Frames frames, const std::optional<Floor>& floor, bool has_floor)
      : size_(size), frames_(std::move(frames)), floor_(floor) {
    for (; first_ < size_; ++first_) {
      const RawSurface raw = frames_(first_);
      if (raw.vertices.size() == 0) continue;
      units_ = units_around(raw.vertices);
      scans_[first_] = make_scan(raw, units_, floor_);
      if (!scans_[first_].pieces.empty()) break;
      scans_.clear();
    }
    require(first_ < size_, "nothing was reconstructed in any of the ", size_, " frames");
    if (has_floor && !floor_) look_for_floor();
  }

  [[nodiscard]] const Units& units() const { return units_; }
  [[nodiscard]] const std::optional<Floor>& floor() const { return floor_; }

  /// A frame. It stays valid until `forget` is called.
  [[nodiscard]] const Scan& scan(Index t) {
    if (!scans_.contains(t)) scans_[t] = make_scan(frames_(t), units_, floor_);
    return scans_[t];
  }

  /// The large pieces of frame `t` that move, with what is attached to them. If none moves, all do.
  [[nodiscard]] Subjects subjects(Index t) {
    if (std::ranges::count_if(scan(t).pieces, [&](const Piece& p) { return large(scan(t), p); }) >
        1) {
      for (const Index probe : probes()) std::ignore = scan(probe);
    }
    return subjects_of(scan(t), t);
  }

  /// The first frame that holds most of the subject, whose area is `usual`.
  [[nodiscard]] Index first_whole(float usual) {
    for (Index t = first_; t < size_; forget(t++)) {
      const Subjects found = subjects(t);
      if (found.area > usual / 2 * static_cast<float>(found.count) && found.count > 0) return t;
    }
    return first_;
  }

  /// The area of one subject: the median over a few frames.
  [[nodiscard]] float usual_area() {
    std::vector<float> areas;
    for (const Index t : probes()) {
      const Subjects found = subjects(t);
      if (found.count > 0) areas.push_back(found.area / static_cast<float>(found.count));
    }
    return areas.empty() ? 0 : quantile(areas, 0.5F);
  }

  /// The frame from `begin` on in which the subjects' limbs are farthest apart: `begin` itself,
  /// unless another is clearly better. `area` is that of one subject.
  [[nodiscard]] Index best_template(Index begin, float area, const Progress& progress) {
    const Index span = std::min(size_ - begin, window);
    const Index count = std::min(span, std::clamp<Index>(span / frames_per_probe, 4, most_probes));
    const auto frame = [&](Index i) {
      return begin + i * (span - 1) / std::max<Index>(count - 1, 1);
    };
    for (const Index probe : probes()) std::ignore = scan(probe);
    std::vector<Subjects> found(count);
    ProgressCounter counter(progress, "choosing a template", count);
    parallel_for(count, [&](Index i) {
      const auto known = scans_.find(frame(i));
      const Scan fresh =
          known == scans_.end() ? make_scan(frames_(frame(i)), units_, floor_) : Scan();
      const Scan& own = known == scans_.end() ? fresh : known->second;
      found[i] = subjects_of(own, frame(i));
      for (std::size_t p = 0; p < own.pieces.size() && own.topology.faces().rows() > 0; ++p) {
        if (!found[i].chosen[p] || !large(own, own.pieces[p])) continue;
        found[i].spread += limb_spread(own, own.pieces[p], 3 * std::sqrt(area / body_area));
      }
      counter.advance();
    });

    // Fused limbs keep the volume, but a prop that is fused to a hand adds to it.
    std::vector<float> volumes;
    volumes.reserve(count);
    for (const Subjects& each : found) volumes.push_back(each.volume);
    const float volume = quantile(volumes, 0.5F);
    float widest = 0;
    for (Subjects& each : found) {
      if (&each != found.data() && std::abs(each.volume - volume) > volume_tolerance * volume)
        each.spread = 0;
      widest = std::max(widest, each.spread);
    }
    if (found[0].spread >= (1 - spread_tolerance) * widest) return begin;
    Index best = 0;
    while (found[best].spread < (1 - spread_tolerance / 3) * widest) ++best;
    return frame(best);
  }

 private:
  static constexpr Index window =
      1000;  // Frames: the patches' poses are kept for all before the template.
  static constexpr Index frames_per_probe = 12, most_probes = 32;  // A probe costs half a frame.
  static constexpr float spread_tolerance = 0.06F;  // Skin and the grid give half as much.
  static constexpr float volume_tolerance = 0.06F;  // Likewise holes; a football adds 0.1.
  static constexpr float stillness =
      0.01F;  // Of its size and area: a piece that changes less is still.

  [[nodiscard]] static bool large(const Scan& scan, const Piece& piece) {
    return !piece.specks && piece.totals.area > PieceLimits::body / 2 * scan.pieces[0].totals.area;
  }

  /// The first, the middle and the last frame.
  [[nodiscard]] std::vector<Index> probes() const {
    std::vector<Index> all{first_};
    for (const Index t : {(first_ + size_ - 1) / 2, size_ - 1}) {
      if (t > all.back()) all.push_back(t);
    }
    return all;
  }

  void forget(Index t) {
    if (std::ranges::count(probes(), t) == 0) scans_.erase(t);
  }

  /// A floor is there from the start, and does not move.
  void look_for_floor() {
    std::vector<Samples> views;
    for (const Index t : probes()) {
      if (!scan(t).pieces.empty()) views.push_back(overview(scan(t)));
    }
    for (const Samples& view : views) {
      const std::optional<Slab> slab = find_floor(view);
      if (!slab) continue;
      const float area = slab->part_of(view).weight;
      const auto has = [&](const Samples& other) { return slab->part_of(other).weight > area / 2; };
      if (!has(views[0]) || 2 * std::ranges::count_if(views, has) <= std::ssize(views)) continue;
      floor_ = floor_above(*slab, view, units_);
      scans_.clear();
      return;
    }
  }

  /// Whether all the other frames that were probed have this piece too.
  [[nodiscard]] bool still(const Piece& piece, Index t) const {
    const auto same = [&, own = piece.totals](const Piece& other) {
      return std::abs(other.totals.area - own.area) < 3 * stillness * own.area &&
             norm(other.totals.centre - own.centre) < stillness * std::sqrt(own.area);
    };
    int seen = 0;
    for (const Index probe : probes()) {
      const auto other = scans_.find(probe);
      if (probe == t || other == scans_.end() || other->second.pieces.empty()) continue;
      if (std::ranges::none_of(other->second.pieces, same)) return false;
      ++seen;
    }
    return seen > 0;
  }

  [[nodiscard]] Subjects subjects_of(const Scan& scan, Index t) const {
    const std::vector<Piece>& pieces = scan.pieces;
    const std::vector<int> root = attachments(pieces);
    std::vector<int> all, moving;
    for (int i = 0; i < std::ssize(pieces); ++i) {
      if (root[i] != i || !large(scan, pieces[i])) continue;
      all.push_back(i);
      if (!still(pieces[i], t)) moving.push_back(i);
    }
    if (moving.empty()) moving = all;
    Subjects result{std::vector<bool>(pieces.size())};
    for (const int body : moving) {
      if (pieces[body].totals.area < PieceLimits::body * pieces[moving[0]].totals.area) break;
      ++result.count;
      for (int i = 0; i < std::ssize(pieces); ++i) {
        if (root[i] != body) continue;
        const SurfaceTotals& totals = pieces[i].totals;
        result.chosen[i] = true;
        result.area += totals.area;
        result.volume += totals.volume;
        result.centre += totals.area / result.area * (totals.centre - result.centre);
      }
    }
    return result;
  }

  Index size_;
  Frames frames_;
  std::optional<Floor> floor_;
  Index first_ = 0;  // That is not empty.
  Units units_;
  std::map<Index, Scan> scans_;
};

}  // namespace dynsurf::detail::tracking
