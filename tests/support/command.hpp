#pragma once
// Runs the built `dynsurf` command, as a user would.

#include <sys/wait.h>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>

/// The whole of a file.
inline std::string contents(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

/// What a run of the command left behind.
struct Outcome {
  int status = -1;
  std::string out;
  std::string err;
};

/// An empty folder to run the command in, removed at the end.
class Workspace {
 public:
  Workspace() {
    std::string name = std::filesystem::temp_directory_path() / "dynsurf-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    folder_ = name;
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const {
    return folder_ / name;
  }

  /// Runs `dynsurf ARGUMENTS` through the shell, in this folder, which is also its temporary one.
  [[nodiscard]] Outcome run(const std::string& arguments) const {
    const std::string line = "cd '" + folder_.string() +
                             "' || exit; TMPDIR=$PWD '" DYNSURF_COMMAND "' " + arguments +
                             " >.out 2>.err";
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), contents(folder_ / ".out"), contents(folder_ / ".err")};
  }

 private:
  std::filesystem::path folder_;
};
