#pragma once
// Options take decimal, finite numbers. By itself CLI11 would read 010 as 8, and let nan through.

#include <dynsurf/core/error.hpp>

#include <CLI/CLI.hpp>

#include <cstdint>
#include <locale>
#include <sstream>
#include <string>
#include <type_traits>

namespace dynsurf::cli {

/// Whether all of `text` is a decimal `Number` within its range. It is then in `value`.
template <class Number>
bool read_decimal(const std::string& text, Number& value) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  return text.find_first_not_of("0123456789+-.eE") == std::string::npos && stream >> value &&
         stream.eof();
}

/// Rewrites a whole number without its leading zeros, or says what is wrong with it.
template <class Whole>
std::string respell_whole(std::string& text) {
  Whole value = 0;
  if (!read_decimal(text, value) || (std::is_unsigned_v<Whole> && text.starts_with('-'))) {
    return concat("'", text, "' is not a whole number", std::is_unsigned_v<Whole> ? " from 0" : "");
  }
  text = std::to_string(value);
  return {};
}

/// Puts that check before all others, on each option of `command` that takes a number.
inline void require_decimal_numbers(CLI::App& command) {
  const auto real = [](std::string& text) {
    double value = 0;
    return read_decimal(text, value) ? "" : concat("'", text, "' is not a finite decimal number");
  };
  for (CLI::Option* option : command.get_options()) {
    const std::string type = option->get_type_name();
    if (type.starts_with("INT")) option->transform(CLI::Validator(respell_whole<std::int64_t>, ""));
    if (type.starts_with("UINT"))
      option->transform(CLI::Validator(respell_whole<std::uint64_t>, ""));
    if (type.starts_with("FLOAT")) option->transform(CLI::Validator(real, ""));
  }
}

/// Accepts numbers above 0, and 0 itself if `or_zero`.
inline CLI::Validator positive(bool or_zero = false) {
  const auto check = [or_zero](std::string& text) -> std::string {
    double value = 0;
    if (read_decimal(text, value) && (value > 0 || (or_zero && value == 0))) return {};
    return text + (or_zero ? " must not be negative" : " must be above 0");
  };
  return {check, or_zero ? "NONNEGATIVE" : "POSITIVE"};
}

inline CLI::Validator not_negative() { return positive(true); }

}  // namespace dynsurf::cli
