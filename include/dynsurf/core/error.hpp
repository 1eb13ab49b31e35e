#pragma once
/// @file
/// The exceptions that the library throws.

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace dynsurf {

/// Base of everything that the library throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument is outside what the function accepts. The message names the value and the limit.
class InvalidInput : public Error {
 public:
  using Error::Error;
};

/// A file cannot be read or written. The message names the file, the place and the cause.
class FileError : public Error {
 public:
  using Error::Error;
};

/// A `Progress` callback asked for the work to stop.
class Cancelled : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// The parts, streamed one after another, whatever the process's locale.
template <class... Parts>
[[nodiscard]] std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// Throws a `Failure` whose message is the parts.
template <class Failure = InvalidInput, class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Failure(concat(parts...));
}

/// Throws `InvalidInput` unless `holds`. The message is only built on failure.
template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) [[unlikely]] {
    fail(parts...);
  }
}

}  // namespace detail
}  // namespace dynsurf
