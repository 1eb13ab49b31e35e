#pragma once
// Turns Ctrl-C into a cancellation, so that unfinished outputs and scratch folders are removed.

#include <unistd.h>
#include <atomic>
#include <csignal>

namespace dynsurf::cli {

/// The signal that has asked the process to end, or 0.
inline std::atomic<int> interruption = 0;

/// From now on a request to end sets `interruption`. A second one ends the process at once, and so
/// do three seconds without an answer. Signals that were ignored, as under nohup, stay so.
inline void catch_interruptions() {
  for (const int request : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(request, [](int caught) {
      interruption = caught;
      static_cast<void>(std::signal(caught, SIG_DFL));
      alarm(3);
    });
    if (before == SIG_IGN) static_cast<void>(std::signal(request, SIG_IGN));
  }
}

}  // namespace dynsurf::cli
