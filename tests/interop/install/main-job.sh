#!/bin/sh
# The main job, by the majordomus on PATH, in the new folder $1: init, a refused commit, its repair, a collision.
set -eu

# shellcheck source=/dev/null
. "$(dirname "$0")/../../support/prelude.sh"
export ROOT="$1" HOME="$1/.home" LAST="$1/said" GIT_CONFIG_NOSYSTEM=1
unset XDG_CONFIG_HOME
mkdir -p "$HOME" && cd "$ROOT"
printf '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n' >"$HOME/.gitconfig"

fail() { echo "FAILED: $1" && cat "$LAST" && exit 1; }

git init -q --bare origin.git && git init -q seed && cd seed && git remote add origin "$ROOT/origin.git"
mkdir src && seq 40 >src/upload.rs && git add src && git commit -qm Begin && git push -q origin main
git clone -q "$ROOT/origin.git" "$ROOT/one" && cd "$ROOT/one"
majordomus init >/dev/null
git add policy.toml && git commit -qm 'Adopt majordomus' && git push -q
advance 93

git switch -qc retry && edit src/upload.rs '11,20s/$/ again/' && git add src
majordomus context >/dev/null
for rule in behind-trunk not-announced; do
    if git commit -qm Retry 2>"$LAST"; then fail "$rule did not refuse"; fi
    grep -qF "refused[$rule]" "$LAST" || fail "the refusal was not for $rule"
    repair >/dev/null
done
git commit -qm Retry && git push -q origin retry
majordomus finish >/dev/null

git clone -q "$ROOT/origin.git" "$ROOT/two" && cd "$ROOT/two"
majordomus install >/dev/null
git switch -qc limit && majordomus start limit --path src/upload.rs >/dev/null
edit src/upload.rs '18,25s/$/ at most/'
git commit -qam Limit 2>"$LAST" || fail "a collision refused the commit"
grep -q 'warning\[collision\].*retry' "$LAST" || fail "the collision was not told"

majordomus doctor >"$LAST" || fail "doctor found a fault"
settle && cd "$ROOT/one" && settle
echo "init, two refusals, their repairs, a push and a collision"
