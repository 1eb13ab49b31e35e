#pragma once
/// @file
/// Tracks a whole sequence, reading ahead and delivering behind while the tracker works.

#include <dynsurf/core/progress.hpp>
#include <dynsurf/mesh/sequence.hpp>
#include <dynsurf/track/tracker.hpp>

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
/// The calls come in order and never two at once, but from any thread: with threads, frame t + 1
/// is read and frame t - 1 delivered while frame t is tracked. Three frames are held at a time.
/// @throws InvalidInput, naming the frame, if one cannot be observed.
/// @throws Cancelled if `progress` returns false.
template <RawSequence S, Real Scalar,
          std::invocable<Index, const RawFrame<S>&, const TrackedFrame<Scalar>&> OnFrame>
void track_sequence(const S& sequence, Tracker<Scalar>& tracker, OnFrame&& on_frame,
                    const Progress& progress = {}) {
  struct Slot {
    std::optional<RawFrame<S>> raw;
    Observation observation;
    TrackedFrame<Scalar> tracked;
  };
  const Index count = sequence.size();
  ProgressCounter counter(progress, "tracking", count);
  std::array<Slot, 3> slots;
  for (Index now = -1; now <= count; ++now) {
    parallel_for(3, [&](Index stage) {
      const Index t = now + std::array{0, 1, -1}[stage];  // The longest task starts first.
      if (t < 0 || t >= count) return;
      auto& [raw, observation, tracked] = slots[t % 3];
      if (t == now) {
        tracked = tracker.track(std::move(observation));
      } else if (t < now) {
        on_frame(t, std::as_const(*raw), std::as_const(tracked));
        counter.advance();
      } else {
        raw.emplace(sequence.mesh(t));
        try {
          observation = tracker.observe(*raw);
        } catch (const InvalidInput& error) {
          detail::fail("frame ", t, ": ", error.what());
        }
      }
    });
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
