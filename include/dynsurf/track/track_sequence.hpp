#pragma once
/// @file
/// Tracks a whole sequence, reading ahead and delivering behind while the tracker works.

#include <dynsurf/core/progress.hpp>
#include <dynsurf/mesh/sequence.hpp>
#include <dynsurf/track/detail/pipeline.hpp>
#include <dynsurf/track/tracker.hpp>

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace dynsurf {

/// The type of a raw sequence's frames.
template <RawSequence S>
using RawFrame = std::remove_cvref_t<decltype(std::declval<const S&>().mesh(0))>;

/// Runs `tracker` over the sequence and calls `on_frame(t, raw mesh, tracked frame)` for each.
///
/// The calls come in order and never two at once, but from any thread: with threads, frames are
/// read, placed, finished and delivered side by side. At most eight are held at a time.
/// @throws InvalidInput, naming the frame, if one cannot be observed.
/// @throws Cancelled if `progress` returns false.
template <RawSequence S, Real Scalar,
          std::invocable<Index, const RawFrame<S>&, const TrackedFrame<Scalar>&> OnFrame>
void track_sequence(const S& sequence, Tracker<Scalar>& tracker, OnFrame&& on_frame,
                    const Progress& progress = {}) {
  struct Slot {
    std::optional<RawFrame<S>> raw;
    Observation observation;
    Placement placement;
    TrackedFrame<Scalar> tracked;
  };
  ProgressCounter counter(progress, "tracking", sequence.size());
  detail::tracking::Pipeline pipeline;
  std::vector<Slot> slots(pipeline.depth());
  const auto slot = [&](Index t) -> Slot& { return slots[t % pipeline.depth()]; };
  const auto read = [&](Index t) {
    const RawFrame<S>& raw = slot(t).raw.emplace(sequence.mesh(t));
    slot(t).observation = detail::tracking::in_frame(t, [&] { return tracker.observe(raw); });
  };
  const auto place = [&](Index t) {
    slot(t).placement = tracker.place(std::move(slot(t).observation));
  };
  const auto finish = [&](Index t) { slot(t).tracked = tracker.finish(slot(t).placement); };
  const auto deliver = [&](Index t) {
    on_frame(t, *slot(t).raw, slot(t).tracked);
    counter.advance();
  };
  pipeline.run(sequence.size(), {read, place, finish, deliver});
}

/// Likewise with a new tracker for `template_mesh`.
template <RawSequence S, TriangleMesh M,
          std::invocable<Index, const RawFrame<S>&, const TrackedFrame<MeshScalar<M>>&> OnFrame>
void track_sequence(const S& sequence, const M& template_mesh, const TrackOptions& options,
                    OnFrame&& on_frame, const Progress& progress = {}) {
  Tracker tracker(template_mesh, options);
  track_sequence(sequence, tracker, std::forward<OnFrame>(on_frame), progress);
}

}  // namespace dynsurf
