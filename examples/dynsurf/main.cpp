#include "command_line.hpp"

int main(int argc, char** argv) {
  using namespace dynsurf::cli;
  return run_command_line(argc, argv, {});
}
