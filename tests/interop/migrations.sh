#!/usr/bin/env bash
# Makes migrations with Django and Alembic themselves on two clones, and holds our verdicts to theirs.
set -euo pipefail

python=$(tests/interop/support/tools.sh migrations)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
printf '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n' >"$work/gitconfig"
PATH="$(dirname "$(realpath "$MAJORDOMUS")"):$python/bin:$PATH"
export HOME="$work" GIT_CONFIG_GLOBAL="$work/gitconfig" GIT_CONFIG_NOSYSTEM=1

python3 "$(dirname "$0")/migrations.py" "$work"
