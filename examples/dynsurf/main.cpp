#include "command_line.hpp"
#include "interrupt.hpp"

#include <csignal>

namespace dynsurf::cli {
// Defined in commands/.
void add_demo(CLI::App& app);
void add_info(CLI::App& app);
void add_curvature(CLI::App& app);
void add_train(CLI::App& app);
void add_classify(CLI::App& app);
void add_segment(CLI::App& app);
void add_compare(CLI::App& app);
void add_evaluate(CLI::App& app);
void add_track(CLI::App& app);
void add_train_forest(CLI::App& app);
}  // namespace dynsurf::cli

int main(int argc, char** argv) {
  using namespace dynsurf::cli;
  // A file that passes the size limit is then a failed write, which cleans up after itself.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  catch_interruptions();
  return run_command_line(argc, argv,
                          {add_demo, add_info, add_curvature, add_train, add_classify, add_segment,
                           add_compare, add_evaluate, add_track, add_train_forest});
}
