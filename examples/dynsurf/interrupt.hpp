#pragma once
// Ctrl-C ends the process at once, whatever it is doing, and leaves no unfinished output.

#include <dynsurf/io/output.hpp>

#include <pthread.h>
#include <csignal>
#include <thread>

namespace dynsurf::cli {

/// Hands requests to end to a thread that cleans up. Call it before any other thread starts.
/// Signals that were ignored, as under nohup, stay so.
inline void catch_interruptions() {
  sigset_t requests;
  sigemptyset(&requests);
  for (const int request : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    sigaction(request, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaddset(&requests, request);
  }
  pthread_sigmask(SIG_BLOCK, &requests, nullptr);
  std::thread([requests] {
    int request = 0;
    if (sigwait(&requests, &request) != 0) return;
    abandon_outputs();
    // A shell stops its script only if the signal itself has ended the process.
    pthread_sigmask(SIG_UNBLOCK, &requests, nullptr);
    static_cast<void>(std::raise(request));
  }).detach();
}

}  // namespace dynsurf::cli
