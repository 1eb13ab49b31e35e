#pragma once
/// @file
/// The positions of a skeleton's joints, as CSV.

#include <dynsurf/io/detail/csv.hpp>
#include <dynsurf/track/orientation.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

namespace dynsurf {

/// As `read_torso`, from a file's `bytes`. `name` appears in messages.
template <class = void>
[[nodiscard]] Torso parse_torso(std::string bytes, const Path& name) {
  struct Joint {
    std::string_view name;
    std::array<std::string_view, 2> spellings;
    std::optional<Eigen::Vector3d> position{};
  };
  std::array joints{Joint{"torso", {"torso", "torso"}},
                    Joint{"left_shoulder", {"leftshoulder", "lshoulder"}},
                    Joint{"right_shoulder", {"rightshoulder", "rshoulder"}}};
  detail::CsvReader table(std::move(bytes), name, {"x", "y", "z"});
  const std::string_view column = table.column("joint") ? "joint" : "name";
  if (!table.column(column)) fail_in(name, "the header has no column 'joint'");
  while (table.next()) {
    std::string key = detail::lower_case(table.text(column));
    std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-'; });
    for (Joint& joint : joints) {
      if (std::ranges::count(joint.spellings, key) == 0) continue;
      if (joint.position) table.fail("the joint ", joint.name, " is given twice");
      joint.position = Eigen::Vector3d{table.number("x"), table.number("y"), table.number("z")};
    }
  }
  const auto position = [&](const Joint& joint) {
    if (!joint.position) fail_in(name, "there is no row for the joint ", joint.name);
    return *joint.position;
  };
  const Torso torso{position(joints[0]), position(joints[1]), position(joints[2])};
  if (!detail::torso_rotation(torso)) fail_in(name, "the three joints lie on a line");
  return torso;
}

/// Reads the rows `torso`, `left_shoulder` and `right_shoulder` of a table with the columns
/// `joint` (or `name`), `x`, `y` and `z`.
///
/// Case, blanks, `_` and `-` in the names do not count, `LShoulder` and `RShoulder` will do, and
/// other joints are passed over.
/// @throws FileError if it is unreadable, a joint is missing or repeated, or they are collinear.
template <class = void>
[[nodiscard]] Torso read_torso(const Path& file) {
  return parse_torso(read_file(file), file);
}

}  // namespace dynsurf
