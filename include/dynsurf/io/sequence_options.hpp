#pragma once
/// @file
/// Which frames of a sequence on disk to read and how, and the errors that an option can mend.

#include <dynsurf/io/detail/decimal.hpp>
#include <dynsurf/io/file.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace dynsurf {

/// Every `step`-th position from `begin` up to, and without, `end`. Positions count from 0.
struct FrameRange {
  Index begin = 0;             ///< The first frame.
  std::optional<Index> end{};  ///< None: to the sequence's end.
  Index step = 1;              ///< At least 1.
};

/// Reads "A:B" or "A:B:STEP", where any of the numbers may be left out.
/// @throws InvalidInput if `text` has another form or `STEP` is 0.
[[nodiscard]] inline FrameRange parse_frame_range(std::string_view text) {
  const auto colons = std::ranges::count(text, ':');
  bool valid = colons == 1 || colons == 2;
  std::array<std::optional<Index>, 3> numbers;
  std::string_view rest = text;
  for (std::optional<Index>& number : numbers) {
    const std::string_view part = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    number = detail::to_number<Index>(part);
    valid = valid && (part.empty() || number.value_or(-1) >= 0);
  }
  require(valid && numbers[2] != 0, "the frame range '", text,
          "' is not A:B or A:B:STEP, with A and B from 0 and STEP from 1");
  return {numbers[0].value_or(0), numbers[1], numbers[2].value_or(1)};
}

/// Options of `FileSequence`.
struct SequenceOptions {
  FrameRange frames{};        ///< The frames to use.
  bool allow_gaps = false;    ///< Accept numbered files with numbers missing.
  bool weld_stl = false;      ///< As in `ReadMeshOptions`.
  Path faces{};               ///< A point cache's mesh or faces array, if not the one beside it.
  bool allow_points = false;  ///< As in `ReadMeshOptions`. Point clouds are never tracked.
};

/// A frame was asked for as part of a tracked sequence, but has a connectivity of its own.
class NotTracked : public FileError {
 public:
  using FileError::FileError;
};

/// A frame is missing from a series of files. `SequenceOptions::allow_gaps` reads it anyway.
class NumberingGap : public FileError {
 public:
  using FileError::FileError;
};

/// It is unclear which file holds a point cache's faces. `SequenceOptions::faces` names it.
class FacesNotFound : public FileError {
 public:
  using FileError::FileError;
};

}  // namespace dynsurf
