#!/bin/sh
# browser.sh REPORT.html: opens a report in headless Chromium, works its controls, and prints what
# it found. Fails on a script error or a blank view; exits with 77 if there is no Chromium.
set -eu

browser=${CHROMIUM:-$(command -v chromium || command -v chromium-browser || true)}
[ -n "$browser" ] || { echo "Chromium is not installed" >&2; exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

{
  echo '<!DOCTYPE html><meta charset="utf-8"><script>'
  cat "$(dirname "$0")/browser_checks.js"
  echo '</script>'
  cat "$1"
} >"$scratch/page.html"

# Chromium's sandbox refuses to start as root.
sandbox=$([ "$(id -u)" != 0 ] || echo --no-sandbox)
timeout 120 "$browser" --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
  --disable-background-networking --disable-component-update ${sandbox:+"$sandbox"} \
  --user-data-dir="$scratch/profile" --window-size=1200,900 --dump-dom "file://$scratch/page.html" \
  >"$scratch/dom" 2>"$scratch/log" || { cat "$scratch/log" >&2; exit 1; }

grep -E '^(passed|failed|sections|text):' "$scratch/dom"
grep -q '^passed:' "$scratch/dom"
