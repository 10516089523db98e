#!/usr/bin/env bash
# Races release 0.1.0 ($RELEASED) against today's program on one board, with three clones of each.
set -euo pipefail
shopt -s inherit_errexit

RELEASED=$(realpath "${RELEASED:?}") MAJORDOMUS=$(realpath "${MAJORDOMUS:?}")
clones=(old1 new1 old2 new2 old3 new3)
ROOT=$(mktemp -d)
export ROOT HOME=$ROOT/home GIT_CONFIG_NOSYSTEM=1 NO_COLOR=1
unset XDG_CONFIG_HOME
trap 'each settle || true; rm -rf "$ROOT"' EXIT
mkdir "$HOME" "$ROOT/seed"
printf '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n' >"$HOME/.gitconfig"
# shellcheck source=/dev/null
. tests/support/prelude.sh

fail() { echo "FAILED: $*" >&2 && exit 1; }
same() { [ "$2" = "$3" ] || fail "$1: expected '$2', got '$3'"; }

# uses CLONE PROGRAM: each clone has a PATH of its own, on which its hooks find the program too.
uses() { mkdir -p "$ROOT/bin/$1" && ln -sf "$2" "$ROOT/bin/$1/majordomus"; }

# at CLONE COMMAND...
at() (
    clone=$1 PATH=$ROOT/bin/$1:$PATH
    cd "$ROOT/$clone" && "${@:2}"
)

# each COMMAND...: runs it in all clones at once. It must succeed in all.
each() {
    local clone job jobs=() failed=0
    for clone in "${clones[@]}"; do
        at "$clone" "$@" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do wait "$job" || failed=1; done
    return $failed
}

# decided ARGUMENT...: prints the result as JSON. "Not yet" is answered as the manual says, by asking again.
decided() {
    local code result
    for _ in 1 2 3; do
        code=0
        result=$(majordomus --json "$@") || code=$?
        [ $code = 124 ] || break
    done
    [ $code -le 1 ] || fail "$clone: $* exited with $code: $result"
    echo "$result"
}

# granted FILTER ARGUMENT...: the command succeeds, and that part of its data is printed.
granted() {
    local result
    result=$(decided "${@:2}")
    jq -er "select(.ok and .data.published != false) | .data | $1" <<<"$result" || fail "$clone: ${*:2}: $result"
}

# refused RULE HOLDER COMMAND...
refused() {
    local said
    if said=$("${@:3}" 2>&1); then fail "$clone: ${*:3} went through: $said"; fi
    [[ $said == *"refused[$1]"*"$2"* ]] || fail "$clone: ${*:3} does not name $1 and $2: $said"
}

# shown FILTER: that part of the board, as this clone sees it.
shown() { majordomus board --json | jq -r ".data | $1"; }
stored() { git -C "$ROOT/origin.git" show refs/majordomus/board:board.json | jq -r "$1"; }

join_in() {
    majordomus install >/dev/null && git switch -qc "$clone" && granted . start "Work of $clone" >/dev/null
}

# race FIELD HELD ARGUMENT...: one clone wins, the others are refused, and all see HELD in the winner's FIELD.
race() {
    local verdicts winner
    verdict_of() { decided "$@" | jq -r --arg clone "$clone" '"\(if .ok then "won" else .findings[0].rule end) \($clone)"'; }
    verdicts=$(each verdict_of "${@:3}")
    winner=$(sed -n 's/^won //p' <<<"$verdicts")
    same "${*:3}: winners and losers among $verdicts" '1 5' "$(wc -w <<<"$winner") $(grep -c ^claim-conflict <<<"$verdicts")"
    for viewer in old1 new1; do
        same "holders of $2, to $viewer" "$winner" "$(at $viewer shown ".sessions[] | select(.$1 | index(\"$2\")).name")"
    done
    echo "  ${*:3}: $winner"
}

# Prints a line for each thing that was acknowledged and is to stay.
churn() {
    local ask
    for round in 1 2 3 4; do
        granted ".paths[] | \"$clone holds \(.)\"" claim "kept/$clone/$round"
        granted . claim "passing/$clone" >/dev/null
        granted ".ids[] | \"$clone holds \(.)\"" claim --next adr
        ask=$(granted .id ask "Question $round of $clone")
        granted . release "passing/$clone" >/dev/null
        granted . answer "$ask" "Answer $round" >/dev/null
        echo "$ask has Answer $round"
    done
    MAJORDOMUS_SESSION=$clone-done granted . start 'Short work' --path "done/$clone" >/dev/null
    MAJORDOMUS_SESSION=$clone-done save "done/$clone"
    MAJORDOMUS_SESSION=$clone-done granted . finish >/dev/null
    echo "$clone-done passed $(git rev-parse HEAD)"
}

cd "$ROOT/seed"
workplan W 'status: active'
for round in 1 2 3 4; do task "T$round" "Task $round" 'status: todo'; done
team <<'.'
[trunk]
fetch_timeout = "60s"
hook_timeout = "60s"
[identifiers]
adr = "adr/{id}-*.md"
[gate]
commands = ["true"]
.
for name in "${clones[@]}"; do
    git clone -q "$ROOT/origin.git" "$ROOT/$name"
    if [[ $name == old* ]]; then uses "$name" "$RELEASED"; else uses "$name" "$MAJORDOMUS"; fi
done
each join_in

echo 'released: one winner'
for round in 1 2 3; do
    race paths "raced/$round" claim "raced/$round"
    race taken "W-T$round" take "T$round"
    ask=$(MAJORDOMUS_SESSION=asker at "${clones[round]}" granted .id ask "Question $round")
    race taken "$ask" take "$ask"
done

echo 'released: distinct numbers, and nothing lost'
acknowledged=$(each churn)
each settle
same numbers "$(seq -f adr:%04g 24)" "$(grep -o 'adr:.*' <<<"$acknowledged" | sort)"
holdings='.sessions[] | "\(.name) holds \((.paths + .ids // [])[] | select(test("^(kept|passing|adr)")))"'
others='(.items[] | "\(.id) has \(.answers[]?.text)"), (.receipts[] | "\(.by) passed \(.commit)")'
same "the remote's board" "$(sort <<<"$acknowledged")" "$(stored "($holdings), $others" | sort)"
for name in "${clones[@]}"; do
    same "the board, to $name" "$(grep holds <<<"$acknowledged" | sort)" "$(at "$name" shown "$holdings" | sort)"
done

echo "released: each sees the other's claims in its hooks"
for pair in old1:new1 new2:old2; do
    holder=${pair%:*} other=${pair#*:}
    number=$(at "$holder" granted '.ids[0]' claim --next adr)
    at "$other" majordomus context >/dev/null
    for trial in "claim-conflict:kept/$holder/1" "identifier-taken:adr/${number#adr:}-mine.md"; do
        at "$other" refused "${trial%:*}" "$holder" save "${trial#*:}"
        at "$other" git -c core.hooksPath=/dev/null commit -qm 'Past the hook'
        at "$other" refused "${trial%:*}" "$holder" git push origin HEAD
        at "$other" git reset -q --hard HEAD~
    done
done

echo 'released: its take of a task in review wins, and the author is told'
in_review() { MAJORDOMUS_SESSION=author at new3 "$@"; }
at new3 git switch -qc reviewed
in_review granted . take T4 >/dev/null
in_review save reviewed 2>/dev/null
in_review granted . finish >/dev/null
at new1 refused claim-conflict 'in review' majordomus take T4
at old1 granted . take T4 >/dev/null
at new1 refused claim-conflict old1 majordomus take T4
[[ $(in_review majordomus context) == *'old1 took W-T4'* ]] || fail 'the author was not told'

echo 'released: a clone that is upgraded keeps its unpublished claims'
at old3 majordomus context >/dev/null
at old3 settle
offline=$(at old3 decided --offline claim upgraded --next adr)
same 'published while offline' false "$(jq .data.published <<<"$offline")"
number=$(jq -r '.data.ids[0]' <<<"$offline")
holder_of() { stored ".sessions[] | select(.paths + .ids // [] | index(\"$1\")).name"; }
same 'the holder before the upgrade' '' "$(holder_of upgraded)"
uses old3 "$MAJORDOMUS"
at old3 majordomus context >/dev/null
at old3 settle
for held in upgraded "$number" kept/old3/1; do same "the holder of $held" old3 "$(holder_of "$held")"; done
same "the upgraded clone's session" old3 "$(at old3 shown '.sessions[] | select(.you).name')"
same 'a commit under that claim' '' "$(at old3 save upgraded 2>&1 | grep -E 'refused|unclaimed' || true)"
same 'the commit' 'Change upgraded' "$(at old3 git log -1 --format=%s)"
for name in old1 new1; do at "$name" refused claim-conflict old3 majordomus claim upgraded; done
