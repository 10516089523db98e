#!/usr/bin/env bash
# Uses the cockpit and the site in headless Chromium, with a fleet of forty sessions, and the site in Firefox.
# With SCREENSHOTS set to a folder, it keeps pictures there; those in docs/ are the tops of overview.png and collisions.png.
set -euo pipefail

if ! command -v chromium >/dev/null || ! command -v firefox-esr >/dev/null; then
    sudo=()
    [ "$(id -u)" = 0 ] || sudo=(sudo -n)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq chromium firefox-esr fonts-liberation >/dev/null
fi
# Playwright drives only a Firefox of its own making.
packages="$TOOLS/browsers-1"
if [ ! -f "$packages/node_modules/puppeteer-core/package.json" ]; then
    mkdir -p "$packages"
    npm install --silent --no-package-lock --ignore-scripts --prefix "$packages" playwright-core@1.64.1 puppeteer-core@24.25.0
fi

# shellcheck source=tests/interop/cockpit/sandbox.sh
. tests/interop/cockpit/sandbox.sh
node tests/interop/cockpit/browse.mjs "$packages" "$(command -v chromium)" "$ROOT" "${SCREENSHOTS:-$ROOT/pictures}"
node tests/interop/cockpit/firefox.mjs "$packages" "$(command -v firefox-esr)" "$ROOT/site" "${SCREENSHOTS:-$ROOT/pictures}"
