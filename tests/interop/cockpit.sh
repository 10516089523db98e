#!/usr/bin/env bash
# Uses the cockpit and the site in headless Chromium, with a fleet of forty sessions, and the site in Firefox.
# With SCREENSHOTS set to a folder, it keeps pictures there; those in docs/ are the tops of overview.png and collisions.png.
set -euo pipefail

tests/interop/support/tools.sh browsers
packages=$(tests/interop/support/tools.sh browser_drivers)

# shellcheck source=tests/interop/cockpit/sandbox.sh
. tests/interop/cockpit/sandbox.sh
node tests/interop/cockpit/browse.mjs "$packages" "$(command -v chromium)" "$ROOT" "${SCREENSHOTS:-$ROOT/pictures}"
node tests/interop/cockpit/firefox.mjs "$packages" "$(command -v firefox-esr)" "$ROOT/site" "${SCREENSHOTS:-$ROOT/pictures}"
