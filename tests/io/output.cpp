#include <dynsurf/io/output_folder.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace output_test {
using namespace dynsurf;
namespace fs = std::filesystem;

/// Writes a result of `frames` frames and a summary, all holding `text`.
void write_result(const Path& folder, int frames, const std::string& text,
                  const std::vector<Path>& inputs = {}) {
  OutputFolder output(folder, inputs);
  for (int t = 0; t < frames; ++t) write_file(output.frame(std::to_string(t) + ".obj"), text);
  write_file(output.file("summary"), text);
  output.commit();
}

TEST_CASE("a file changes only when it is committed") {
  const Workspace folder;
  const Path file = put(folder / "a", "old");
  fs::permissions(file, fs::perms::owner_all);
  OutputFile(file).write("abandoned");
  check_output(file);
  CHECK(listing(folder / "") == "a");
  fs::create_symlink("a", folder / "link");
  OutputFile output(folder / "link");
  output.write("new");
  CHECK(contents(file) == "old");
  output.commit();
  CHECK(contents(file) == "new");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(fs::status(file).permissions() == fs::perms::owner_all);
}

TEST_CASE("an output that cannot or must not be written is refused") {
  const Workspace folder;
  const Path input = put(folder / "in/summary", "input");
  fs::create_directory_symlink("in", folder / "alias");
  CHECK_THROWS_WITH(check_output(folder / "alias/summary", {input}), says("it is an input"));
  CHECK_THROWS_WITH(write_result(folder / "alias", 1, "", {input}), says("it is an input"));
  CHECK_THROWS_WITH(check_output(folder / "in"), says("in: cannot write: it is a folder"));
  CHECK_THROWS_WITH(check_output(folder / "none/a"), says("none/a: cannot write: No such file"));
  CHECK_THROWS_WITH(OutputFolder(input), says("summary: cannot write: Not a directory"));
  CHECK_THROWS_WITH(OutputFolder(folder / "in").file("../a"), says("leads out of"));
  CHECK(listing(folder / "in") == "summary");
  CHECK(contents(input) == "input");
}

TEST_CASE("a full disk leaves the earlier result") {
  const Workspace folder;
  write_result(folder / "out", 1, "old");
  // Short texts fail when the file is closed, long ones when they are written.
  for (const std::size_t length : {200, 200000}) {
    const auto overflow = [&](const char* name) {
      const FullDisk full;
      write_result(folder / name, 2, std::string(length, 'x'));
    };
    CHECK_THROWS_WITH(overflow("out"), says("out/0.obj: cannot write: File too large"));
    CHECK_THROWS_AS(overflow("new/deep"), FileError);
  }
  CHECK(listing(folder / "") == "out");
  CHECK(listing(folder / "out") == ".dynsurf-frames 0.obj summary");
  CHECK(contents(folder / "out/0.obj") == "old");
}

TEST_CASE("a result replaces the frames of an earlier one, and nothing else") {
  const Workspace folder;
  const Path out = folder / "out";
  put(out / "notes.txt", "mine");
  put(out / "template.obj", "mine");
  write_result(out, 3, "long");
  write_result(out, 0, "no frames");
  CHECK(listing(out) == ".dynsurf-frames 0.obj 1.obj 2.obj notes.txt summary template.obj");
  CHECK_THROWS_WITH(write_result(out, 1, "", {out / "2.obj"}),
                    says("2.obj: cannot write: it is an input"));
  write_result(out, 2, "short");
  CHECK(listing(out) == ".dynsurf-frames 0.obj 1.obj notes.txt summary template.obj");
  CHECK(contents(out / "1.obj") == "short");
  for (const char* mine : {"2.obj", "1.obj"}) {
    put(out / mine, "my own");
    CHECK_THROWS_WITH(write_result(out, 1, ""),
                      says(mine + std::string(": this mesh is no earlier")));
    CHECK(contents(out / mine) == "my own");
  }
}

TEST_CASE("one run at a time has a folder, and clears what a killed one left") {
  const Workspace folder;
  put(folder / ".dynsurf-partial-dead/0.obj", "half");
  OutputFolder running(folder / "");
  write_file(running.file("sub/late"), "late");
  CHECK_THROWS_WITH(write_result(folder / ".", 1, "quick"), says("another run is writing"));
  running.commit();
  CHECK(listing(folder / "") == "sub");
  CHECK(contents(folder / "sub/late") == "late");
  write_result(folder / "", 0, "next");
}

TEST_CASE("a retired file goes with the earlier result") {
  const Workspace folder;
  write_result(folder / "", 0, "old");
  OutputFolder next(folder / "");
  next.retire("summary");
  CHECK(fs::exists(folder / "summary"));
  next.commit();
  CHECK(listing(folder / "").empty());
}

}  // namespace output_test
