#pragma once

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

/// A file or folder among the real captures, which `DYNSURF_DATA` points to.
inline std::filesystem::path capture(const std::string& name) {
  const char* folder = std::getenv("DYNSURF_DATA");
  if (folder == nullptr) throw std::runtime_error("skipped: DYNSURF_DATA is not set");
  return std::filesystem::path(folder) / name;
}
