#pragma once
/// @file
/// Numbered files, and their order.

#include <dynsurf/io/detail/decimal.hpp>
#include <dynsurf/io/detail/file.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

namespace dynsurf::detail {

/// What `folder` holds, sorted, but for subfolders and hidden files.
[[nodiscard]] inline std::vector<Path> visible_files(const Path& folder) {
  std::error_code error;
  const std::filesystem::directory_iterator entries(folder.empty() ? "." : folder, error);
  if (error) fail_in(folder, "cannot read: ", error.message());
  std::vector<Path> files;
  for (const std::filesystem::directory_entry& entry : entries) {
    const Path name = entry.path().filename();
    if (!name.string().starts_with('.') && !entry.is_directory(error))
      files.push_back(folder / name);
  }
  std::ranges::sort(files);
  return files;
}

[[nodiscard]] inline bool is_numbered_mesh(const Path& file) {
  return is_mesh_name(file) && std::ranges::any_of(file.stem().string(), is_digit);
}

/// A path, split into its numbers and the rest.
struct NumberedName {
  Path path;
  std::string pattern;  ///< The path with a NUL for each number, and the extension in lower case.
  std::vector<std::uint64_t> numbers;

  explicit NumberedName(const Path& file) : path(file) {
    const std::string text = Path(file).replace_extension().string();
    for (auto at = text.begin(); at != text.end();) {
      const auto end = std::find_if_not(at, text.end(), is_digit);
      if (const auto number = to_number<std::uint64_t>({at, end})) {
        numbers.push_back(*number);
        pattern += '\0';
        at = end;
      } else {
        pattern += *at++;
      }
    }
    pattern += extension_of(file);
  }
};

/// `files` in the order of their frame numbers. `source` is what the user called them.
///
/// The frame number is the one that changes from name to name. If several do, such as a count and
/// a time stamp, each must differ in every name, and the first counts.
[[nodiscard]] inline std::vector<Path> order_series(const std::vector<Path>& files,
                                                    const Path& source, bool allow_gaps) {
  if (files.size() < 2) return files;
  std::vector<NumberedName> names(files.begin(), files.end());
  const auto shown = [&](const NumberedName& name) {
    const bool one_folder = files.front().parent_path() == files.back().parent_path();
    return (one_folder ? name.path.filename() : name.path).string();
  };
  const auto two_series = [&](const NumberedName& a, const NumberedName& b) {
    fail_in(source, "two numbered series, as in ", shown(a), " and ", shown(b),
            "; choose one with a quoted glob or a list file");
  };
  for (const NumberedName& name : names) {
    if (name.pattern != names[0].pattern) two_series(names[0], name);
  }
  std::optional<std::size_t> counter;
  for (std::size_t k = names[0].numbers.size(); k-- > 0;) {
    const auto number = [k](const NumberedName& name) { return name.numbers[k]; };
    if (std::ranges::adjacent_find(names, std::not_equal_to{}, number) == names.end()) continue;
    std::ranges::stable_sort(names, {}, number);
    const auto twin = std::ranges::adjacent_find(names, {}, number);
    if (twin != names.end() && counter) two_series(names.front(), names.back());
    if (twin != names.end()) two_series(twin[0], twin[1]);
    counter = k;
  }
  if (!counter) two_series(names[0], names[1]);
  std::vector<Path> ordered{names[0].path};
  for (std::size_t i = 1; i < names.size(); ++i) {
    const std::uint64_t expected = names[i - 1].numbers[counter.value_or(0)] + 1;
    if (!allow_gaps && names[i].numbers[counter.value_or(0)] != expected) {
      fail_in(source, "a gap in the numbering: frame ", expected, " is missing between ",
              shown(names[i - 1]), " and ", shown(names[i]), " (--allow-gaps reads it anyway)");
    }
    ordered.push_back(names[i].path);
  }
  return ordered;
}

}  // namespace dynsurf::detail
