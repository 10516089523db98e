# shellcheck shell=bash
# Makes the fleet in a temporary $ROOT, with majordomus on PATH and a git configuration of its own.

ROOT=$(mktemp -d)
trap 'majordomus -C "$ROOT/shop" hook settle; rm -rf "$ROOT"' EXIT
mkdir "$ROOT/bin" "$ROOT/.home"
ln -s "$(realpath "$MAJORDOMUS")" "$ROOT/bin/majordomus"
printf '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n' >"$ROOT/gitconfig"
export ROOT PATH="$ROOT/bin:$PATH" GIT_CONFIG_GLOBAL="$ROOT/gitconfig" GIT_CONFIG_NOSYSTEM=1
sh -ec '. tests/support/prelude.sh; . tests/interop/cockpit/fleet.sh' >"$ROOT/log" 2>&1 || { tail "$ROOT/log"; false; }
