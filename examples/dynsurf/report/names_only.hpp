#pragma once
/// @file
/// Keeps the folders of the user's machine out of text that others will read.

#include <string>
#include <string_view>

namespace dynsurf::cli {

/// `text` with each path from a root, a home or a parent folder cut to its last name.
[[nodiscard]] inline std::string names_only(std::string text) {
  const auto among = [&](std::size_t i, std::string_view set) {
    return i < text.size() && set.find(text[i]) != set.npos;
  };
  const auto separates = [&](std::size_t i) {
    return among(i, "/\\") && i + 1 < text.size() && !among(i + 1, " ,;:'\")");
  };
  const auto starts_path = [&](std::size_t i) {
    if (i > 0 && !among(i - 1, " \t\n'\"([=")) return false;
    if (text.compare(i, 5, "file:") == 0) return true;
    if (among(i + 1, ":")) return separates(i + 2);
    return separates(text.find_first_not_of("~.", i));
  };
  for (std::size_t begin = 0; begin < text.size(); ++begin) {
    if (!starts_path(begin)) continue;
    // Names may hold spaces, so a path runs on to the next one, or to the end of its clause.
    std::size_t name = begin;
    for (std::size_t i = begin; i < text.size() && (i == begin || !starts_path(i)); ++i) {
      if (among(i, ":;") && among(i + 1, " ")) break;
      if (separates(i)) name = i + 1;
    }
    text.erase(begin, name - begin);
  }
  return text;
}

}  // namespace dynsurf::cli
