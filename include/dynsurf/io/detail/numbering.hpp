#pragma once
/// @file
/// The frame numbers in files' names: whole or decimal, and of either sign.

#include <dynsurf/io/detail/decimal.hpp>
#include <dynsurf/io/file.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace dynsurf::detail {

/// A path, split into its numbers and the rest.
struct SplitName {
  struct Number {
    long double size = 0;       ///< Wide enough for a time stamp in nanoseconds.
    double last_digit = 0;      ///< What that is worth; 0 for a whole number.
    std::ptrdiff_t dashes = 0;  ///< Before it. The last may be a sign.
    bool minus = false;         ///< That dash joins no two words, as it does in "take-1".
  };

  std::string pattern;  ///< With a NUL for each number, and the extension in lower case.
  std::vector<Number> numbers;

  /// With `decimals` "1.5", "1,5", "1p5" and "1.5e-03" are one number each.
  SplitName(const Path& file, bool decimals) {
    const std::string text = Path(file).replace_extension();
    for (const char* at = text.c_str(); *at != '\0';) {
      if (!is_digit(*at)) {
        pattern += *at++;
        continue;
      }
      Number& number = numbers.emplace_back();
      const std::size_t kept = pattern.find_last_not_of("+-") + 1;
      number.dashes = std::ranges::count(std::string_view(pattern).substr(kept), '-');
      const bool after_mark =
          kept == 0 || pattern.find_first_of("_=/ .,:@([", kept - 1) == kept - 1;
      number.minus = number.dashes > (after_mark ? 0 : 1);
      pattern.resize(kept);
      pattern += '\0';
      for (; is_digit(*at); ++at) number.size = 10 * number.size + (*at - '0');
      if (decimals) at = read_fraction(at, number);
    }
    pattern += extension_of(file);
  }

 private:
  static const char* read_fraction(const char* at, Number& number) {
    long double unit = 1;
    const char* const start = at;
    if ((*at == '.' || *at == ',' || *at == 'p') && is_digit(at[1])) {
      for (++at; is_digit(*at); ++at) number.size += (*at - '0') * (unit /= 10);
    }
    if ((*at == 'e' || *at == 'E') && (at[1] == '+' || at[1] == '-') && is_digit(at[2]) &&
        is_digit(at[3]) && !is_digit(at[4])) {
      const long double power = std::pow(10.0L, to_number<int>({at + 1, 3}).value_or(0));
      number.size *= power;
      unit *= power;
      at += 4;
    }
    if (at != start) number.last_digit = static_cast<double>(unit);
    return at;
  }
};

/// One way to read the names of two or more files as a series.
///
/// The frame number is the one that changes from name to name. If several do, such as a count and
/// a time stamp, each must differ in every name, and the first counts.
class Numbering {
 public:
  std::vector<std::size_t> order;    ///< The files' places, by frame number.
  std::vector<long double> numbers;  ///< Of each file.
  /// Two files that are not of one series. Nothing else counts then.
  std::optional<std::pair<std::size_t, std::size_t>> clash;
  double missing = 0;   ///< About how many frames.
  std::size_t gap = 0;  ///< Where in `order` the first frame after a gap is.
  double step = 1;      ///< From frame to frame.

  Numbering(const std::vector<Path>& files, bool decimals) : order(files.size()) {
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::vector<SplitName> names;
    for (const Path& file : files) {
      names.emplace_back(file, decimals);
      if (names.back().pattern == names[0].pattern) continue;
      clash = {0, names.size() - 1};
      return;
    }
    double last_digit = 0;
    for (std::size_t k = names[0].numbers.size(); k-- > 0 && !clash;) {
      std::vector<long double> values = column(names, k);
      if (std::count(values.begin(), values.end(), values[0]) == std::ssize(values)) continue;
      const auto value = [&](std::size_t i) { return values[i]; };
      std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(values[i], i); });
      if (const auto twin = std::ranges::adjacent_find(order, {}, value); twin != order.end()) {
        clash = numbers.empty() ? std::pair(twin[0], twin[1]) : std::pair(order[0], order.back());
      }
      numbers = std::move(values);
      last_digit = 0;
      for (const SplitName& name : names) {
        const double own = name.numbers[k].last_digit;
        if (own > 0 && (last_digit == 0 || own < last_digit)) last_digit = own;
      }
    }
    if (numbers.empty()) clash = {0, 1};
    if (!clash) find_gaps(last_digit);
  }

  /// Whole numbers or decimals, whichever leaves fewer frames missing: "take1.9" and "take1.10"
  /// are the former, and "t=0.25" and "t=0.5" the latter.
  [[nodiscard]] static Numbering of(const std::vector<Path>& files) {
    Numbering whole(files, false);
    Numbering decimal(files, true);
    if (decimal.clash) return whole;
    const bool negative = decimal.numbers[decimal.order[0]] < 0;
    return whole.clash || negative || decimal.missing < whole.missing ? decimal : whole;
  }

 private:
  /// Number `k` of each name. A dash is a sign if only some names have it, or if it joins no words
  /// and stands before no whole zero.
  static std::vector<long double> column(const std::vector<SplitName>& names, std::size_t k) {
    std::ptrdiff_t dashes = names[0].numbers[k].dashes;
    bool all_negative = true;
    for (const SplitName& name : names) {
      const SplitName::Number& number = name.numbers[k];
      all_negative = all_negative && number.minus && number.dashes == dashes &&
                     (number.size > 0 || number.last_digit > 0);
      dashes = std::min(dashes, number.dashes);
    }
    std::vector<long double> values;
    for (const SplitName& name : names) {
      const SplitName::Number& number = name.numbers[k];
      values.push_back(all_negative || number.dashes > dashes ? -number.size : number.size);
    }
    return values;
  }

  /// Whole numbers step by 1, and times by their median step, give or take jitter and rounding.
  void find_gaps(double last_digit) {
    constexpr double jitter = 0.4;  // Of a step.
    std::vector<double> steps;
    for (std::size_t i = 1; i < order.size(); ++i) {
      steps.push_back(static_cast<double>(numbers[order[i]] - numbers[order[i - 1]]));
    }
    if (last_digit > 0) {
      std::vector<double> sorted = steps;
      std::sort(sorted.begin(), sorted.end());
      step = sorted[(sorted.size() - 1) / 2];
    }
    const double slack = std::max(jitter * step, step > 1.5 * last_digit ? 1.01 * last_digit : 0);
    for (std::size_t i = steps.size(); i-- > 0;) {
      if (std::abs(steps[i] - step) <= slack) continue;
      missing += std::max(1.0, std::round(steps[i] / step) - 1);
      gap = i + 1;
    }
  }
};

}  // namespace dynsurf::detail
