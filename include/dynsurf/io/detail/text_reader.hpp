#pragma once
/// @file
/// Words and numbers from lines of text, with errors that name the line.

#include <dynsurf/io/detail/decimal.hpp>
#include <dynsurf/io/file.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace dynsurf::detail {

/// A piece of a file, quoted and shortened for a message.
[[nodiscard]] inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  return "'" + std::string(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

/// `text` without any of `blanks` at its ends.
[[nodiscard]] inline std::string_view trimmed(std::string_view text,
                                              std::string_view blanks = " \t\r\n") {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Whether `bytes` are only what a program may fill up a binary file with.
[[nodiscard]] inline bool is_padding(std::string_view bytes) {
  return trimmed(bytes, {" \r\n\x1a\0", 5}).empty();
}

/// What `parse(way)` gives for the first of `ways` to read a file that works.
/// @throws FileError of the first way, which is the usual one, if none does.
template <class Way, class Parse>
[[nodiscard]] auto first_reading(std::initializer_list<Way> ways, const Parse& parse) {
  std::exception_ptr failure;
  for (const Way& way : ways) {
    try {
      return parse(way);
    } catch (const FileError&) {
      if (!failure) failure = std::current_exception();
    }
  }
  std::rethrow_exception(failure);
}

/// A cursor over UTF-8 text whose lines end in LF, CRLF or CR. It does not own the text.
class TextReader {
 public:
  /// What follows a header may be binary.
  enum class Extent : std::uint8_t { whole, header };

  /// `file` is the name for messages.
  TextReader(std::string_view text, Path file, Extent extent = Extent::whole)
      : file_(std::move(file)) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
      fail_in(file_, "the text is UTF-16; save it as UTF-8");
    }
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    begin_ = at_ = text.data();
    end_ = begin_ + text.size();
    // The first line ends as all do.
    const std::size_t first = text.find_first_of("\r\n");
    if (first != std::string_view::npos && !text.substr(first).starts_with("\r\r\n") &&
        !text.substr(first).starts_with("\r\n")) {
      newline_ = text[first];
    }
    if (extent == Extent::whole) require_text();
  }

  /// Throws if the rest holds a zero byte, as a file does whose writing or copying broke off.
  void require_text() {
    const std::size_t zero = rest().find('\0');
    if (zero == std::string_view::npos) return;
    at_ += zero;
    fail("found binary data where text should be: the file runs into zeros, or is not UTF-8");
  }

  /// From now on a word or number may stand on a later line.
  void ignore_line_ends(bool ignore) { across_lines_ = ignore; }

  [[nodiscard]] const Path& file() const { return file_; }
  /// All that has not been read.
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }
  /// The byte that ends a line.
  [[nodiscard]] char newline() const { return newline_; }
  [[nodiscard]] const char* position() const { return at_; }
  void seek(const char* position) { at_ = position; }

  /// Skips blanks, and tells whether the line has more than a # comment left.
  bool more_on_line() {
    skip_blanks();
    return at_ != end_ && *at_ != newline_ && *at_ != '#';
  }

  /// Moves to the next word, on this line or a later one. False at the end of the text.
  bool find_word() {
    while (!more_on_line()) {
      if (at_ == end_) return false;
      next_line();
    }
    return true;
  }

  /// Moves to the start of the next line.
  void next_line() {
    if (at_ != end_ && *at_ == newline_) {
      ++at_;
    } else {
      const std::size_t length = rest().find(newline_);
      at_ = length == std::string_view::npos ? end_ : at_ + length + 1;
    }
  }

  /// Reads the rest of the line, without blanks at its ends.
  std::string_view line() {
    const char* const start = at_;
    next_line();
    return trimmed({start, at_});
  }

  /// Reads the line's next word; empty if there is none.
  std::string_view word() {
    if (across_lines_) find_word();
    skip_blanks();
    const char* const start = at_;
    skip_word();
    return {start, at_};
  }

  /// Moves past the word at the cursor if it is this one letter.
  bool skip_letter(char letter) {
    const bool found = end_ - at_ > 1 ? at_[0] == letter && (is_space(at_[1]) || at_[1] == '\\')
                                      : at_ != end_ && at_[0] == letter;
    at_ += found ? 1 : 0;
    return found;
  }

  /// Moves past what is left of the current word. The # in Visual C's "1.#QNAN" starts no comment.
  void skip_word() {
    while (at_ != end_ && !is_space(*at_) && !starts_comment() && !continues()) ++at_;
  }

  /// Reads the line's next word as a finite number.
  double real() {
    double value = 0;
    if (end_ - at_ > decimal_lookahead) [[likely]] {
      const char* const next = short_decimal(*at_ == ' ' ? at_ + 1 : at_, value);
      if (next != nullptr && is_space(*next)) [[likely]] {
        at_ = next;
        return value;
      }
    }
    return any_real();
  }

  /// Reads the line's next word, up to `stop`, as a whole number.
  std::int64_t integer(char stop = ' ') {
    if (end_ - at_ > decimal_lookahead) [[likely]] {
      const char* const first = *at_ == ' ' ? at_ + 1 : at_;
      const EightDigits digits(first);
      const char* const next = first + digits.count();
      if (digits.count() > 0 && (is_space(*next) || *next == stop)) [[likely]] {
        at_ = next;
        return static_cast<std::int64_t>(digits.as_integer());
      }
    }
    return any_integer(stop);
  }

  /// Throws "FILE: line N: parts".
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    fail_in(file_, "line ", 1 + std::count(begin_, at_, newline_), ": ", parts...);
  }

  /// Throws, because `found` stands where `wanted` should.
  [[noreturn]] void unexpected(std::string_view found, std::string_view wanted) const {
    if (!found.empty()) fail("expected ", wanted, ", found ", excerpt(found));
    if (at_ == end_) fail("the file is truncated: it ends before ", wanted);
    fail("expected ", wanted, ", found the end of the line");
  }

 private:
  static bool is_space(char c) {
    constexpr std::uint64_t spaces = 1ULL << ' ' | 1ULL << '\t' | 1ULL << '\n' | 1ULL << '\r';
    const auto code = static_cast<unsigned char>(c);
    return code <= ' ' && ((spaces >> code) & 1U) != 0;
  }

  [[nodiscard]] bool starts_comment() const {
    return *at_ == '#' && (at_ == begin_ || at_[-1] != '.');
  }

  /// Whether a backslash here joins the next line to this one.
  [[nodiscard]] bool continues() const {
    return *at_ == '\\' && end_ - at_ > 1 && (at_[1] == '\n' || at_[1] == '\r');
  }

  void skip_blanks() {
    while (at_ != end_ && *at_ != newline_) {
      if (is_space(*at_)) {
        ++at_;
      } else if (continues()) {
        next_line();
      } else {
        return;
      }
    }
  }

  [[gnu::noinline]] double any_real() {
    const std::string_view text = word();
    const std::optional<double> value =
        text.find(".#") == std::string_view::npos ? to_number<double>(text) : std::nan("");
    if (!value) {
      const bool comma = text.find(',') != std::string_view::npos;
      unexpected(text, comma ? "a number with a decimal point" : "a number");
    }
    if (!std::isfinite(*value)) fail(excerpt(text), " is not a finite number");
    if (std::abs(*value) > max_coordinate) fail(excerpt(text), " is too large to be a measurement");
    return *value;
  }

  [[gnu::noinline]] std::int64_t any_integer(char stop) {
    const std::string_view text = word();
    const std::optional<std::int64_t> value =
        to_number<std::int64_t>(text.substr(0, text.find(stop)));
    if (!value) unexpected(text, "a whole number");
    return *value;
  }

  Path file_;
  const char* begin_ = nullptr;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  char newline_ = '\n';
  bool across_lines_ = false;
};

}  // namespace dynsurf::detail
