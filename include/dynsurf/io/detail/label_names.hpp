#pragma once
/// @file
/// Which texts are the name of a class, and which name the same one.

#include <dynsurf/io/detail/csv.hpp>

#include <boost/locale/utf.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace dynsurf::detail {

/// A name, or none, for each vertex.
struct NamedVertices {
  std::vector<std::string> names;  ///< Sorted.
  std::vector<int> places;         ///< In `names`, or -1.
};

[[nodiscard]] inline bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (auto at = text.begin(); at != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) return false;
  }
  return true;
}

/// What R, pandas, databases, spreadsheets and people put where a value is missing or wrong.
[[nodiscard]] inline bool is_missing_value(std::string_view name) {
  constexpr std::string_view marks =
      " na nan nat null none nil nothing missing undefined blank empty nodata novalue nolabel"
      " unlabeled unlabelled inf infinity 1qnan 1snan 1ind 1inf nanind ";
  if (name.starts_with('#') && (name.ends_with('!') || name.ends_with('?'))) return true;
  if (name == "\\N" || name == "\u2013" || name == "\u2014") return true;
  std::string bare = lower_case(name);
  std::erase_if(bare, [](char c) {
    return std::string_view(" .-_/#<>()[]?").find(c) != std::string_view::npos;
  });
  return bare.empty() || marks.find(' ' + bare + ' ') != std::string_view::npos;
}

/// `name`, or "2" for "2.0" or "2,0": a program writes whole numbers so in a column with a gap.
[[nodiscard]] inline std::string whole_spelling(std::string_view name) {
  std::string text(name);
  const std::size_t point = text.find_first_of(".,");
  if (point == std::string::npos) return text;
  text[point] = '.';
  const std::optional<double> value = finite_number(text);
  if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p53) return std::string(name);
  return std::to_string(static_cast<std::int64_t>(*value));
}

/// What is left of a name that may be mistyped: "Non-rigid." is "nonrigid", and "+01" is "1".
[[nodiscard]] inline std::string bare_spelling(std::string_view name) {
  std::string bare;
  if (const std::optional<double> value = finite_number(name)) {
    append_number(bare, *value + 0.0);  // -0 is 0.
    return bare;
  }
  const std::string lower = lower_case(name);
  for (std::size_t i = 0; i < lower.size(); ++i) {
    const bool mark = std::string_view(" .-_").find(lower[i]) != std::string_view::npos;
    const bool in_number =
        is_digit(lower[i + 1]) && (lower[i] == '-' || (i > 0 && is_digit(lower[i - 1])));
    if (!mark || in_number) bare += lower[i];
  }
  return bare.empty() ? lower : bare;
}

/// Names that must differ in more than their spelling.
class DistinctNames {
 public:
  /// Adds `name`, and says why it is too like an earlier one; nothing if it is not.
  [[nodiscard]] std::string clash(const std::string& name) {
    const std::string& twin = by_spelling_.emplace(bare_spelling(name), name).first->second;
    if (twin == name) return {};
    return concat(excerpt(name), " differs from ", excerpt(twin),
                  " only in case, punctuation or zeros; spell them alike, or further apart");
  }

 private:
  std::map<std::string, std::string> by_spelling_;
};

}  // namespace dynsurf::detail
