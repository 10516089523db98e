#!/usr/bin/env bash
# A team's week on a real Gitea, over HTTP and with a protected trunk. At its end the board holds nothing.
# Then, in a repository of their own, five workers change one line, and all five land.
set -euo pipefail
shopt -s inherit_errexit

PATH=$(dirname "$(realpath "${MAJORDOMUS:?}")"):$PATH
. tests/interop/gitea/server.sh
# shellcheck source=/dev/null
. tests/support/prelude.sh
ROOT=$(mktemp -d)
trap 'for name in "$ROOT"/*/.git; do majordomus -C "${name%/.git}" hook settle || true; done; gitea_remove; rm -rf "$ROOT"' EXIT
export ROOT HOME=$ROOT/.home GIT_CONFIG_NOSYSTEM=1 NO_COLOR=1 NO_PROXY='*'
unset XDG_CONFIG_HOME
mkdir "$HOME"
printf '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n' >"$HOME/.gitconfig"
repo=/repos/owner/shop

fail() { echo "FAILED: $*" >&2 && exit 1; }
same() { [ "$2" = "$3" ] || fail "$1: expected '$2', got '$3'"; }
at() (cd "$ROOT/$1" && "${@:2}")
shown() { at "$1" majordomus board --json | jq -r ".data | $2"; }
is() { same "the state of $1" "$2" "$(shown watcher ".work[] | select(.branch == \"$1\").state")"; }

# eventually COMMAND...: Gitea does much in the background.
eventually() {
    for _ in $(seq 200); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.2
    done
    "$@" || fail "never: $*"
}

# propose BRANCH [BASE]: works on a file of its own, asks for a review, and prints the pull request's number.
propose() {
    git fetch -q && git switch -qc "$1" --no-track "origin/${2:-main}"
    majordomus start "$1" --path "$1" >/dev/null
    save "$1/first" && save "$1/second" && git push -q origin "$1" 2>/dev/null
    majordomus review >/dev/null && settle
    api POST $repo/pulls "{\"title\": \"$1\", \"head\": \"$1\", \"base\": \"${2:-main}\"}" | jq .number
}

# merge NUMBER STYLE DELETE
merge() {
    eventually api POST "$repo/pulls/$1/merge" "{\"Do\": \"$2\", \"delete_branch_after_merge\": $3}"
}

git init -q "$ROOT/seed" && cd "$ROOT/seed"
printf '[trunk]\nremote = "origin"\nfetch_timeout = "60s"\nhook_timeout = "60s"\n' >policy.toml
workplan W 'status: active' && task T1 Parse 'status: todo'
git add . && git commit -qm Begin
api POST /user/repos '{"name": "shop"}' >/dev/null
git remote add origin "$(gitea_remote owner/shop)" && git push -q origin main
eventually api POST $repo/branch_protections '{"rule_name": "main", "enable_push": false}'
for member in author:write watcher:write reader:read; do
    name=${member%:*} token=$(gitea_user "${member%:*}")
    api PUT "$repo/collaborators/$name" "{\"permission\": \"${member#*:}\"}" >/dev/null
    git clone -q "$(API_TOKEN=$token gitea_remote owner/shop)" "$ROOT/$name"
    at "$name" majordomus install >/dev/null
done
reader_token=$token

for style in merge:true squash:false rebase:true; do
    echo "week: ${style%:*}"
    number=$(at author propose "by-${style%:*}")
    is "by-${style%:*}" open
    merge "$number" "${style%:*}" "${style#*:}"
    is "by-${style%:*}" landed
done

echo 'week: a task stays with its work in review'
at author majordomus take T1 >/dev/null
updated=$(at author propose updated)
at author majordomus finish >/dev/null
is updated in-review
same 'a second take' 'refused[claim-conflict] stopped' "$(at watcher verdict majordomus take T1)"

echo "week: a reviewer's commit, a squash and a deletion"
number=$(at author propose reviewed)
git fetch -q && git switch -q reviewed && edit reviewed/first '2s/$/ better/' && git commit -qam Better && git push -q 2>/dev/null
pull_is_at() { api GET "$repo/pulls/$1" | jq -e --arg tip "$2" '.head.sha == $tip' && git ls-remote origin "refs/pull/$1/head" | grep "$2"; }
eventually pull_is_at "$number" "$(git rev-parse HEAD)"
merge "$number" squash true
is reviewed landed

echo 'week: "update branch"'
eventually api POST "$repo/pulls/$updated/update"
eventually pull_is_at "$updated" "$(git ls-remote origin refs/heads/updated | cut -f1)"
merge "$updated" squash true
is updated landed

echo 'week: closed unmerged'
number=$(at author propose dropped)
api PATCH "$repo/pulls/$number" '{"state": "closed"}' >/dev/null
api DELETE $repo/branches/dropped >/dev/null
is dropped gone

echo 'week: a stack'
lower=$(at author propose lower)
upper=$(at watcher propose upper lower)
at watcher majordomus finish >/dev/null
merge "$lower" squash false
at watcher majordomus update >/dev/null
at watcher git push -q origin upper 2>/dev/null && at watcher settle
api PATCH "$repo/pulls/$upper" '{"base": "main"}' >/dev/null
eventually pull_is_at "$upper" "$(at watcher git rev-parse HEAD)"
merge "$upper" squash true
is lower landed
is upper landed

echo 'week: a read-only user, with a fork'
API_TOKEN=$reader_token api POST $repo/forks '{}' >/dev/null
at reader git remote add fork "$(API_TOKEN=$reader_token gitea_remote reader/shop)"
at reader git pull -q && at reader git switch -qc outside
[[ $(at reader verdict save outside) == *passed ]] || fail 'the read-only user could not commit'
eventually at reader git push -q fork outside
number=$(API_TOKEN=$reader_token api POST $repo/pulls '{"title": "outside", "head": "reader:outside", "base": "main"}' | jq .number)
merge "$number" squash false
at reader majordomus await --landed outside --timeout 30 >/dev/null

for name in author watcher; do
    same "what is left, to $name" '' "$(shown $name '(.sessions[] | .paths[], .taken[], .unlanded[]),
        (.work[] | select(.state == "open" or .state == "in-review").branch), (.unheld[] | select(.kind == "review").id)')"
done

echo 'five workers on one line'
repo=/repos/owner/cart
git init -q "$ROOT/cart" && cd "$ROOT/cart"
numbers cart
printf '[trunk]\nfetch_timeout = "60s"\nhook_timeout = "60s"\n[board]\nannounce = "auto"\n[await]\ntimeout = "0s"\n' >policy.toml
git add . && git commit -qm Begin
api POST /user/repos '{"name": "cart"}' >/dev/null
git remote add origin "$(gitea_remote owner/cart)" && git push -q origin main
eventually api POST $repo/branch_protections '{"rule_name": "main", "enable_push": false}'
for name in ann bob cy dee eve; do
    git clone -q --config "user.name=$name" "$(gitea_remote owner/cart)" "$ROOT/$name" && cd "$ROOT/$name"
    majordomus install >/dev/null
    git switch -qc "$name-work" && commit_change cart 10 "$name" 2>/dev/null
    case $name in bob | dee) git push -q origin HEAD 2>/dev/null ;; esac
    settle
done

# turn NAME: the worker pastes what it is told, resolves the markers that it is given, and lands if it is its turn.
turn() {
    local said=$ROOT/.home/said next number
    cd "$ROOT/$1"
    majordomus await --turn >"$said" || return 0
    next=$(sed -n 's/^next: //p' "$said")
    if ! eval "$next" >"$said"; then
        same "what $1 has to resolve" cart "$(git diff --name-only --diff-filter=U)"
        edit cart '/^[<=>]\{7\}/d' && git add cart
        # shellcheck disable=SC2016
        eval "$(sed -n 's/^  to go on: .*run `\(.*\)`$/\1/p' "$said")" >/dev/null
        resolvers+=("$1")
    fi
    git push -q origin HEAD 2>/dev/null
    settle
    number=$(api POST $repo/pulls "{\"title\": \"$1\", \"head\": \"$1-work\", \"base\": \"main\"}" | jq .number)
    merge "$number" squash true
    landed+=("$1")
}

# In each round they try in the worst order, the last one first, so one lands in each.
landed=() resolvers=()
for waiting in 'eve cy ann dee bob' 'eve cy ann dee' 'eve cy ann' 'eve cy' eve; do
    for name in $waiting; do turn "$name"; done
done
same 'the order of landing' 'bob dee ann cy eve' "${landed[*]}"
same 'who resolved' 'dee ann cy eve' "${resolvers[*]}"
git fetch -q
same 'the line' 'ann bob cy dee eve' "$(git show origin/main:cart | grep '[a-z<=>]' | sort | xargs)"
same 'the squashes' 5 "$(git rev-list --count --no-merges origin/main "^$(at cart git rev-parse HEAD)")"
same 'what is left' '' "$(shown eve '(.work[] | select(.state != "landed").branch), .unheld[].id, .addressed[].id')"
