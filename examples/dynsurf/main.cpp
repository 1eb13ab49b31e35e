#include "interrupt.hpp"
#include "options/classifier.hpp"
#include "options/meshes.hpp"

#include <csignal>

int main(int argc, char** argv) {
  using namespace dynsurf::cli;
  // A file that passes the size limit is then a failed write, which cleans up after itself.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  catch_interruptions();
  return run_command_line(argc, argv,
                          {add_demo, add_info, add_curvature, add_train, add_classify, add_segment,
                           add_compare, add_evaluate, add_track, add_train_forest});
}
