#include "command_line.hpp"

namespace dynsurf::cli {
// One in each file of commands/.
void add_info(CLI::App& app);
}  // namespace dynsurf::cli

int main(int argc, char** argv) {
  using namespace dynsurf::cli;
  return run_command_line(argc, argv, {add_info});
}
