#pragma once
/// @file
/// Tracks a whole sequence, reading ahead and delivering behind while the tracker works.

#include <dynsurf/core/progress.hpp>
#include <dynsurf/mesh/sequence.hpp>
#include <dynsurf/track/tracker.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <type_traits>
#include <utility>

namespace dynsurf {

/// The type of a raw sequence's frames.
template <RawSequence S>
using RawFrame = std::remove_cvref_t<decltype(std::declval<const S&>().mesh(0))>;

/// Runs `tracker` over the sequence and calls `on_frame(t, raw mesh, tracked frame)` for each.
///
/// The calls come in order and never two at once, but from any thread: with threads, one frame
/// is read, one placed, one finished and one delivered at once. Four are held at a time.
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
  const Index count = sequence.size();
  ProgressCounter counter(progress, "tracking", count);
  std::array<Slot, 4> slots;
  const auto read = [&](Index t, Slot& slot) {
    slot.raw.emplace(sequence.mesh(t));
    try {
      slot.observation = tracker.observe(*slot.raw);
    } catch (const InvalidInput& error) {
      fail("frame ", t, ": ", error.what());
    }
  };
  const auto place = [&](Index /*t*/, Slot& slot) {
    slot.placement = tracker.place(std::move(slot.observation));
  };
  const auto finish = [&](Index /*t*/, Slot& slot) {
    slot.tracked = tracker.finish(std::exchange(slot.placement, {}));
  };
  const auto deliver = [&](Index t, const Slot& slot) {
    on_frame(t, *slot.raw, slot.tracked);
    counter.advance();
  };
  for (Index now = 0; now < count + 3; ++now) {
    const auto stage = [&](Index lag, const auto& work) {
      return [&, t = now - lag] {
        if (t >= 0 && t < count) work(t, slots[t % slots.size()]);
      };
    };
    parallel_invoke(stage(1, place), stage(0, read), stage(3, deliver), stage(2, finish));
  }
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
