#pragma once
// Opens reports in a browser, and works their controls.

#include "support/catch.hpp"
#include "support/command.hpp"

#include <optional>
#include <string>

/// What browser.sh prints about the `pages` in `folder`; nothing if no browser is installed.
inline std::optional<Outcome> browse(const Workspace& folder, const std::string& pages) {
  const std::string line = "cd '" + (folder / "").string() +
                           "' && sh '" DYNSURF_TESTS_DIR "/report/browser.sh' " + pages +
                           " >.found 2>&1";
  const int status = std::system(line.c_str());
  Outcome outcome{WEXITSTATUS(status), contents(folder / ".found"), ""};
  if (outcome.status != 77) return outcome;
  WARN("skipped: " << outcome.out);
  return {};
}
