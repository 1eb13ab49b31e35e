#!/bin/sh
# browser.sh REPORT.html...: opens reports in headless Chromium, works every control, and prints
# what it found. Fails if one does not answer; exits with 77 if there is no Chromium or Node.js.
set -eu

CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v chromium-browser || true)}
[ -n "$CHROMIUM" ] && command -v node >/dev/null || { echo "This needs Chromium and Node.js" >&2; exit 77; }
export CHROMIUM
exec node "$(dirname "$0")/checks.mjs" "$@"
