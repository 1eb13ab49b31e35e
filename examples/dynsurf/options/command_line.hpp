#pragma once
// What the subcommands share: common options, help, and the exit status.

#include <dynsurf/core/parallel.hpp>
#include <dynsurf/io/sequence_options.hpp>

#include "console.hpp"
#include "options/numbers.hpp"

#include <CLI/CLI.hpp>

#include <initializer_list>
#include <memory>
#include <string>

namespace dynsurf::cli {

/// Adds a subcommand that calls `run` on its parsed `Arguments`.
///
/// @return the subcommand, to add options to, and the arguments, to bind them to.
template <class Arguments>
std::pair<CLI::App&, Arguments&> add_command(CLI::App& app, const std::string& name,
                                             const std::string& summary, const std::string& example,
                                             void (*run)(const Arguments&, Console&)) {
  CLI::App& command = *app.add_subcommand(name, summary);
  const auto arguments = std::make_shared<Arguments>();
  const auto console = std::make_shared<Console>();
  command.footer("Example:\n  dynsurf " + name + " " + example);
  command.add_flag("--json", console->json, "Print the result as JSON")->group("General");
  command.add_flag("-q,--quiet", console->quiet, "Print only warnings and errors")
      ->group("General");
  command
      .add_option_function<int>(
          "--threads",
          []([[maybe_unused]] int threads) {
#ifdef _OPENMP
            omp_set_num_threads(threads);
#endif
          },
          "Threads to use (default: all); results do not depend on it")
      ->check(CLI::Range(1, 1024))
      ->group("General");
  command.callback([=] { run(*arguments, *console); });
  return {command, *arguments};
}

/// Parses the command line and runs the subcommand.
///
/// @return 0 when done, 1 on bad input or failure, 2 on bad usage.
inline int run_command_line(int argc, const char* const* argv,
                            std::initializer_list<void (*)(CLI::App&)> commands) noexcept {
  try {
    CLI::App app("Tells how a captured surface moves: which parts are skin, and which are cloth.",
                 "dynsurf");
    app.set_version_flag("--version", DYNSURF_VERSION);
    app.require_subcommand(1);
    for (const auto add : commands) add(app);
    for (CLI::App* command : app.get_subcommands({})) require_decimal_numbers(*command);
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : 2;
    } catch (const BadUsage& error) {
      app.exit(CLI::ValidationError(error.what()));
      return 2;
    }
    return 0;
  } catch (const NumberingGap& error) {
    std::cerr << "dynsurf: " << error.what() << " (--allow-gaps reads it anyway)\n";
  } catch (const FacesNotFound& error) {
    std::cerr << "dynsurf: " << error.what() << ", or name it with --faces\n";
  } catch (const std::bad_alloc&) {
    std::cerr << "dynsurf: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "dynsurf: " << error.what() << '\n';
  }
  return 1;
}

}  // namespace dynsurf::cli
