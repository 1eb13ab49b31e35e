#pragma once
// What the fuzzer needs to know of a parser.

#include <dynsurf/core/error.hpp>

#include <cstdlib>
#include <functional>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

namespace fuzz {

struct Target {
  std::string name;
  /// Parses the bytes and uses the result. Only a `dynsurf::Error` may come out.
  std::function<void(std::string_view)> run;
  /// Makes valid inputs to start from.
  std::function<std::vector<std::string>()> seeds;
};

/// Reports a find unless `law` holds.
inline void expect(bool law, std::string_view what) {
  if (law) return;
  std::cerr << "broken law: " << what << '\n';
  std::abort();
}

/// Whether `work` ends without an error. An error must be a single line.
inline bool accepts(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const dynsurf::Error& error) {
    expect(std::string_view(error.what()).find('\n') == std::string_view::npos, error.what());
    return false;
  }
}

}  // namespace fuzz
