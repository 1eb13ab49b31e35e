#pragma once
// Everything that the command shows while it runs.

#include <dynsurf/core/progress.hpp>

#include <nlohmann/json.hpp>

#include <unistd.h>
#include <chrono>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>

namespace dynsurf::cli {

using Json = nlohmann::ordered_json;

/// A command line that could be parsed, but makes no sense.
class BadUsage : public Error {
 public:
  using Error::Error;
};

/// Results go to standard output; notes and progress go to standard error.
class Console {
 public:
  bool quiet = false;  ///< No notes, progress or text results.
  bool json = false;   ///< The result is one JSON document.

  /// A remark on the way, such as "tracking the frames first".
  template <class... Parts>
  void note(const Parts&... parts) {
    if (!quiet) warn(parts...);
  }

  /// A remark that bears on the result, which `--quiet` keeps.
  template <class... Parts>
  void warn(const Parts&... parts) {
    erase_bar();
    std::cerr << "dynsurf: " << concat(parts...) << '\n';
  }

  /// A command's one result, in both of its forms. `text` ends in a newline.
  void result(const Json& document, const std::string& text) {
    erase_bar();
    if (json) {
      std::cout << document.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
    } else if (!quiet) {
      std::cout << text;
    }
    if (!std::cout.flush()) fail<FileError>("standard output: cannot write");
  }

  /// Draws a bar with the time left, on a terminal, once a stage has taken a moment.
  Progress progress() {
    if (quiet || isatty(STDERR_FILENO) == 0) return {};
    return [this](std::string_view stage, Index done, Index total) {
      draw_bar(stage, done, total);
      return true;
    };
  }

 private:
  using Clock = std::chrono::steady_clock;

  void draw_bar(std::string_view stage, Index done, Index total) {
    using std::chrono_literals::operator""ms;
    const Clock::time_point now = Clock::now();
    if (stage != stage_ || done < done_) {
      stage_ = stage;
      started_ = drawn_ = now;
    }
    done_ = done;
    if (done >= total) return erase_bar();
    if (done == 0 || now - drawn_ < 150ms) return;
    constexpr Index width = 30;
    const Index filled = width * done / total;
    const auto left =
        std::chrono::ceil<std::chrono::seconds>((now - started_) * (total - done) / done);
    std::cerr << "\r" << stage << " [" << std::string(filled, '#')
              << std::string(width - filled, '.') << "] " << done << '/' << total << ", "
              << left.count() << " s left\033[K";
    drawn_ = now;
    bar_shown_ = true;
  }

  void erase_bar() {
    if (std::exchange(bar_shown_, false)) std::cerr << "\r\033[K";
  }

  std::string stage_;
  Index done_ = 0;
  Clock::time_point started_, drawn_;
  bool bar_shown_ = false;
};

}  // namespace dynsurf::cli
