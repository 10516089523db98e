#!/usr/bin/env bash
# Builds projects with Backlog.md itself, and holds our reading of them to its own.
set -euo pipefail

version=1.52.0
packages="$TOOLS/backlog.md-$version"
backlog="$packages/node_modules/.bin/backlog"
if [ ! -x "$backlog" ]; then
    mkdir -p "$packages"
    npm install --silent --no-package-lock --ignore-scripts --prefix "$packages" "backlog.md@$version"
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
printf '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n' >"$work/gitconfig"
export HOME="$work" GIT_CONFIG_GLOBAL="$work/gitconfig" GIT_CONFIG_NOSYSTEM=1

python3 "$(dirname "$0")/backlog.py" "$(realpath "$MAJORDOMUS")" "$backlog" "$work"
