#!/usr/bin/env bash
# Builds projects with Backlog.md itself, and holds our reading of them to its own.
set -euo pipefail

backlog=$(tests/interop/support/tools.sh backlog)/node_modules/.bin/backlog
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
printf '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n' >"$work/gitconfig"
export HOME="$work" GIT_CONFIG_GLOBAL="$work/gitconfig" GIT_CONFIG_NOSYSTEM=1

python3 "$(dirname "$0")/backlog.py" "$(realpath "$MAJORDOMUS")" "$backlog" "$work"
