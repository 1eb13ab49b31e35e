#pragma once
/// @file
/// Numbered files, and their order.

#include <dynsurf/io/detail/numbering.hpp>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <map>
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
    if (!name.native().starts_with('.') && !entry.is_directory(error)) {
      files.push_back(folder / name);
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

[[nodiscard]] inline bool is_numbered_mesh(const Path& file) {
  return is_mesh_name(file) && std::ranges::any_of(file.stem().native(), is_digit);
}

/// The frame number of each file, if the files are two or more of one series.
[[nodiscard]] inline std::optional<std::vector<double>> frame_numbers(
    const std::vector<Path>& files) {
  if (files.size() < 2) return std::nullopt;
  const Numbering numbering = Numbering::of(files);
  if (numbering.clash) return std::nullopt;
  return std::vector<double>(numbering.numbers.begin(), numbering.numbers.end());
}

/// `files` without those that are alone of their kind beside one series, such as "template_v2.obj".
/// One that may be a frame which the series lacks stays.
[[nodiscard]] inline std::vector<Path> without_strays(const std::vector<Path>& files) {
  std::map<std::string, std::vector<Path>> kinds;
  for (const Path& file : files) kinds[SplitName(file, true).pattern].push_back(file);
  const auto is_series = [](const auto& kind) { return kind.second.size() > 1; };
  if (kinds.size() < 2 || std::ranges::count_if(kinds, is_series) != 1) return files;
  const auto& [pattern, series] = *std::ranges::find_if(kinds, is_series);
  const std::vector<double> numbers = frame_numbers(series).value_or(std::vector<double>());
  if (numbers.empty()) return files;
  const auto [first, last] = std::ranges::minmax(numbers);
  for (const auto& [other, members] : kinds) {
    if (members.size() > 1) continue;
    const bool same_start = other.starts_with(pattern.substr(0, pattern.rfind('\0') + 1));
    for (const SplitName::Number& number : SplitName(members[0].filename(), false).numbers) {
      const auto value = static_cast<double>(number.size);
      if (value >= first - (same_start ? 1 : 0) && value <= last + 1 &&
          std::ranges::count(numbers, value) == 0) {
        return files;
      }
    }
  }
  return series;
}

/// Files in the order of their frame numbers.
struct Series {
  std::vector<Path> files{};
  std::vector<double> numbers{};  ///< Of each file; empty if they have none.
  std::string gap{};              ///< The first gap in the numbering, in words; empty if none.
};

/// Orders `files`. `source` is what the user called them.
/// @throws FileError if they are not one series.
[[nodiscard]] inline Series order_series(const std::vector<Path>& files, const Path& source) {
  if (files.size() < 2) return {files};
  const Numbering numbering = Numbering::of(files);
  const auto shown = [&](std::size_t i) -> std::string {
    return files.front().parent_path() == files.back().parent_path() ? files[i].filename()
                                                                     : files[i];
  };
  if (const auto& clash = numbering.clash) {
    fail_in(source, "two numbered series, as in ", shown(clash->first), " and ",
            shown(clash->second), "; choose one with a quoted glob or a list file");
  }
  Series series;
  for (const std::size_t i : numbering.order) {
    series.files.push_back(files[i]);
    series.numbers.push_back(static_cast<double>(numbering.numbers[i]));
  }
  if (const std::size_t gap = numbering.gap; gap > 0) {
    const double expected = series.numbers[gap - 1] + numbering.step;
    series.gap =
        concat("a gap in the numbering: ",
               expected < series.numbers[gap]
                   ? concat("frame ", std::setprecision(15), expected, " is missing")
                   : "the step shrinks",
               " between ", shown(numbering.order[gap - 1]), " and ", shown(numbering.order[gap]));
  }
  return series;
}

}  // namespace dynsurf::detail
