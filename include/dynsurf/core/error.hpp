#pragma once
/// @file
/// The exceptions that the library throws.

#include <initializer_list>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>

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

/// A reference to anything that can be streamed. Messages then share one body, instead of
/// compiling a string stream each.
class Part {
 public:
  template <class T>
  explicit Part(const T& value)
      : value_(&value),
        write_([](std::ostream& out, const void* part) { out << *static_cast<const T*>(part); }) {}

  void write(std::ostream& out) const { write_(out, value_); }

 private:
  const void* value_;
  void (*write_)(std::ostream&, const void*);
};

/// Texts of all lengths as one type, and a manipulator as a pointer.
template <class T>
using Decayed = const std::decay_t<const T>&;

[[nodiscard, gnu::noinline]] inline std::string join(std::initializer_list<Part> parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  for (const Part& part : parts) part.write(text);
  return text.str();
}

/// The parts, streamed one after another, whatever the process's locale.
template <class... Parts>
[[nodiscard]] std::string concat(const Parts&... parts) {
  return join({Part(static_cast<Decayed<Parts>>(parts))...});
}

template <class Failure>
[[noreturn, gnu::cold, gnu::noinline]] void throw_joined(std::initializer_list<Part> parts) {
  throw Failure(join(parts));
}

/// Throws a `Failure` whose message is the parts.
template <class Failure = InvalidInput, class... Parts>
[[noreturn, gnu::cold]] void fail(const Parts&... parts) {
  throw_joined<Failure>({Part(static_cast<Decayed<Parts>>(parts))...});
}

/// Throws `InvalidInput` unless `holds`. The message is only built on failure.
template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) [[unlikely]] {
    fail(static_cast<Decayed<Parts>>(parts)...);
  }
}

}  // namespace detail

// Your own distances, features and learners can word their errors as the library does.
using detail::concat;
using detail::fail;
using detail::require;

}  // namespace dynsurf
