#pragma once
/// @file
/// Text files that the build compiles into the program (cmake/embed.cmake).

#include <string_view>

namespace dynsurf::cli {

/// The text of the file called `name`, without its folder.
/// @throws std::out_of_range if it was not embedded.
[[nodiscard]] std::string_view embedded_file(std::string_view name);

}  // namespace dynsurf::cli
