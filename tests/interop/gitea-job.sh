#!/usr/bin/env bash
# `collisions` in a pull request's job, on the checkouts that actions/checkout leaves, against a private repository of a
# real Gitea on loopback. The job's token can only read.
set -euo pipefail
shopt -s inherit_errexit

MAJORDOMUS=$(realpath "${MAJORDOMUS:?}")
. tests/interop/gitea/server.sh
work=$(mktemp -d)
trap 'gitea_remove; rm -rf "$work"' EXIT
export HOME=$work GIT_CONFIG_NOSYSTEM=1 GIT_TERMINAL_PROMPT=0
unset XDG_CONFIG_HOME
printf '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n' >"$HOME/.gitconfig"

fail() { echo "FAILED: $*" >&2 && exit 1; }
has() { grep -qF -- "$2" "$work/$1" || fail "no '$2' in the $1: $(cat "$work/$1")"; }
eventually() {
    for _ in $(seq 300); do
        "$@" 2>/dev/null && return
        sleep 0.1
    done
    fail "never: $*"
}

repo=/repos/owner/app
api POST /user/repos '{"name": "app", "private": true}' >/dev/null
guest=$(gitea_user guest)
api PUT $repo/collaborators/guest '{"permission": "read"}' >/dev/null
header="AUTHORIZATION: basic $(printf 'x-access-token:%s' "$guest" | base64 -w0)"

git init -q "$work/seed" && cd "$work/seed"
seq 40 >cart && git add cart && git commit -qm Begin
push() { git push -q "$@" 2>"$work/log" || fail "$(cat "$work/log")"; }
# propose BRANCH LINE: a commit on a new branch.
propose() { git switch -qc "$1" main && sed -i "$2s/.*/$1/" cart && git commit -qam "$1"; }
GIT_AUTHOR_DATE='2020-01-01 10:00' propose tax 10
propose discount 10
propose forked 10
git switch -q main && git commit -q --allow-empty -m Later
push "$(gitea_remote owner/app)" main tax discount
eventually api POST $repo/pulls '{"head": "discount", "base": "main", "title": "Discount"}' >/dev/null
API_TOKEN=$guest api POST $repo/forks '{}' >/dev/null
push "$(API_TOKEN=$guest gitea_remote guest/app)" +forked:tax
API_TOKEN=$guest eventually api POST $repo/pulls '{"head": "guest:tax", "base": "main", "title": "Tax"}' >/dev/null

# GitHub keeps a merge of each pull request, and Gitea does not, so these stand in.
for pull in 1:discount 2:forked; do
    push "$(gitea_remote owner/app)" "$(git commit-tree -p main -p "${pull#*:}" -m Merge "${pull#*:}^{tree}"):refs/merges/${pull%:*}"
done

# check_out NUMBER CREDENTIALS [FETCH OPTION]...: leaves the pull request's merge as actions/checkout does.
# CREDENTIALS is `config` as up to v5, `include` as from v6, or `none`.
check_out() {
    local number=$1 credentials=$2 key="http.$GITEA_URL/.extraheader"
    shift 2
    cd "$work" && rm -rf job summary && git init -q job && cd job
    git remote add origin "$GITEA_URL/owner/app"
    git config --file "$work/credentials" "$key" "$header"
    git config "includeIf.gitdir:$PWD/.git.path" "$work/credentials"
    git fetch -q --no-tags "$@" origin "+refs/merges/$number:refs/remotes/pull/$number/merge"
    merge=$(git rev-parse "refs/remotes/pull/$number/merge")
    git checkout -q --detach "$merge"
    [ "$credentials" = include ] || git config --unset "includeIf.gitdir:$PWD/.git.path"
    [ "$credentials" != config ] || git config "$key" "$header"
    api GET "$repo/pulls/$number" | jq '{pull_request: .}' >"$work/event"
}

# step ARGUMENT...: runs `collisions` as the job's step.
step() {
    GITHUB_ACTIONS=true GITHUB_SHA=$merge GITHUB_REF=refs/heads/main GITHUB_EVENT_PATH=$work/event GITHUB_STEP_SUMMARY=$work/summary \
        "$MAJORDOMUS" collisions "$@" >"$work/log" 2>&1
}

refs() { git ls-remote "$(gitea_remote owner/app)" | grep -v refs/pull/; }
before=$(refs)

for layout in 'include --depth=1' 'config --depth=1' 'include --depth=1 --filter=blob:none' include; do
    # shellcheck disable=SC2086
    check_out 1 $layout
    ! step --exit-status || fail "it passed: $(cat "$work/log")"
    has log '::warning file=cart,line=10,endLine=10,title=collision::cart:10 will conflict with the work of Tester on tax'
    has summary "This change will conflict with \`tax\` in \`cart:10\`."
    ! grep -qi unverified "$work/log" || fail "$(cat "$work/log")"
    echo "$layout: $(tail -n 1 "$work/log")"
done

check_out 2 include --depth=1
step
has summary "with \`tax\`"
has summary "with \`discount\`"
echo "from a fork: $(tail -n 1 "$work/log")"

git fetch -q --depth=1 origin main && git checkout -q FETCH_HEAD && merge=$(git rev-parse HEAD)
echo '{"schedule": "0 6 * * *"}' >"$work/event" && rm "$work/summary"
step --all
has summary "\`discount\` will conflict with \`tax\`"
echo "scheduled: $(tail -n 1 "$work/log")"

# Outside a job, our private repositories must get the credentials too.
git switch -qc mine && sed -i '10s/.*/mine/' cart
"$MAJORDOMUS" collisions >"$work/log"
"$MAJORDOMUS" hook settle
! grep -q 'not been fetched' "$work/log" || fail "$(cat "$work/log")"

check_out 1 none --depth=1
! step || fail "it passed without credentials"
has log 'nothing was compared'

[ "$(refs)" = "$before" ] || fail "the remote has changed"
