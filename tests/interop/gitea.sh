#!/usr/bin/env bash
# Every kind of wait, against a real Gitea on loopback.
set -euo pipefail
shopt -s inherit_errexit

MAJORDOMUS=$(realpath "${MAJORDOMUS:?}")
. tests/interop/gitea/server.sh
. tests/interop/gitea/runner.sh
work=$(mktemp -d)
waiter=
trap '[ -z "$waiter" ] || kill "$waiter" || true; gitea_remove; rm -rf "$work"' EXIT
export HOME=$work GIT_CONFIG_NOSYSTEM=1 GITEA_TOKEN=$API_TOKEN
unset XDG_CONFIG_HOME GITHUB_RUN_ID
export -n GITEA_URL
printf '[user]\nname = Tester\nemail = tester@example.com\n[advice]\nnestedTag = false\n' >"$HOME/.gitconfig"

fail() { echo "FAILED: $*" >&2 && exit 1; }

# is STATE REASON: checks the last result.
is() {
    jq -er --arg state "$1" --arg reason "$2" \
        'select(.state == $state and (.reason | contains($reason))) | "\(.state): \(.reason)"' "$work/result" ||
        fail "expected $1: $2, got $(cat "$work/result")"
}
has() { jq -e "$1" "$work/result" >/dev/null || fail "not $1 in $(cat "$work/result")"; }
ask() { "$MAJORDOMUS" --json "$@" >"$work/result" || true; }
look() { ask inspect "$@" --head HEAD; }

# eventually COMMAND...: Gitea does much in the background.
eventually() {
    for _ in $(seq 600); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.1
    done
    fail "never: $*"
}
saved() { jq -e "$1" "$work/state"; }
shows() { api GET "$repo$1" | jq -e "$2"; }

# begin ARGUMENT...: starts a wait, and lets it have one look that does not end it.
begin() {
    rm -f "$work/state"
    "$MAJORDOMUS" --json wait "$@" --head HEAD --timeout 2m --interval 0.1 --state "$work/state" >"$work/result" &
    waiter=$!
    eventually saved .connectivity
    saved '.terminalResult == null' >/dev/null || fail "it did not wait: $(cat "$work/state")"
}
ends() {
    wait "$waiter" || true
    waiter=
    is "$@"
}

repo=/repos/owner/app
push() { git push -q "$(gitea_remote owner/app)" "$@" 2>"$work/log" || fail "$(cat "$work/log")"; }
commit() { echo "$2" >"$1" && git add -A && git commit -qm "$2"; }
status() { api POST "$repo/statuses/$(git rev-parse HEAD)" "{\"context\": \"$1\", \"state\": \"$2\"}" >/dev/null; }
open_pull() { eventually api POST $repo/pulls "{\"head\": \"$1\", \"base\": \"main\", \"title\": \"$2\"}"; }

api POST /user/repos '{"name": "app", "private": true, "auto_init": true}' >/dev/null
git clone -q "$(gitea_remote owner/app)" "$work/app"
cd "$work/app"
git remote set-url origin "$GITEA_URL/owner/app.git"
git switch -qc one
commit one one
push one
open_pull one One

echo "-- setting up"
git config majordomus.forge gitea
look pr-merged --pr 1 && is operational-error "GITEA_TOKEN was not sent"
sh -c "$(jq -r '.reason | split("`")[1]' "$work/result")"
look pr-merged --pr 1 && is waiting "pull request 1 is open"
look pr-merged --pr 9 && is operational-error "pull request 9 of owner/app was not found"
GITEA_TOKEN=mistaken look pr-merged --pr 1 && is operational-error "Gitea answered 401"
GH_TOKEN=$API_TOKEN GH_ENTERPRISE_TOKEN=$API_TOKEN GITEA_TOKEN='' look tag-target --tag v1
is operational-error "there is no token: set GITEA_TOKEN"
git remote set-url origin ssh://git@127.0.0.1:2222/owner/app.git
look pr-merged --pr 1 && is waiting "is open"

echo "-- statuses"
checks=(checks-terminal --pr 1 --check first --check last)
look "${checks[@]}" && is waiting 'not reported: "first" and "last"'
status first pending
for number in $(seq 55); do status "other $number" failure; done
status last success
look "${checks[@]}" && is waiting 'running: "first"' && has '.observation.checks | length == 57'
look "${checks[@]}" --rest-page-size 7 && is waiting 'running: "first"' && has '.observation.checks | length == 57'
begin "${checks[@]}"
status first success
ends satisfied '"first" and "last" passed'
# These fall within one second, in which Gitea's own order is arbitrary.
for state in success failure success pending; do status last $state; done
begin "${checks[@]}"
status last failure
ends changed 'check "last" failed'
status Last success
look "${checks[@]}"
is changed 'check "last" failed'
for state in error warning neutral SUCCESS; do
    status word $state
    look checks-terminal --pr 1 --check word
    is changed "${state,,}"
done
status word skipped
look checks-terminal --pr 1 --check word
is satisfied passed

echo "-- a restart in mid-wait"
status slow pending
begin checks-terminal --pr 1 --check slow
gitea_stop
eventually saved '.connectivity.state == "retrying"'
gitea_start
status slow success
ends satisfied '"slow" passed'
has '.metrics.retries > 0'

echo "-- a moved head"
begin checks-terminal --pr 1 --check never
commit one again
push one
ends invalidated "pull request 1 is at $(git rev-parse --short=10 HEAD)"
commit one later
look pr-merged --pr 1
is waiting "still shows"
# Away from the clone, Gitea has to compare the commits.
push HEAD:refs/heads/later
ask -C "$work" inspect pr-merged --pr 1 --forge gitea --repo owner/app --head "$(git rev-parse HEAD)" && is waiting "still shows"
ask -C "$work" inspect pr-merged --pr 1 --forge gitea --repo owner/app --head "$(git rev-parse main)" && is invalidated "is at"
git reset -q --hard HEAD~

echo "-- merged, closed, resumed"
ask wait pr-merged --pr 1 --head HEAD --timeout 0 --interval 0.1 && is timed-out "is open"
resume=$(jq -r .resume "$work/result")
begin pr-merged --pr 1
eventually api POST $repo/pulls/1/merge '{"Do": "squash", "delete_branch_after_merge": true}'
ends satisfied "was merged as $(api GET $repo/branches/main | jq -r '.commit.id[:10]')"
(cd "$work" && eval "ask ${resume#majordomus }")
is satisfied "was merged"
git switch -qc two main
commit two two
push two
open_pull two Two
begin pr-merged --pr 2
api PATCH $repo/pulls/2 '{"state": "closed"}' >/dev/null
ends changed "closed without merging"

echo "-- a push to the branch of a pull request that has ended"
# follows NUMBER: Gitea shows the branch's new tip as the head of that pull request.
follows() { eventually shows "/pulls/$1" ".head.sha == \"$(git rev-parse HEAD)\""; }
commit two "after the closing"
push two
follows 2
look pr-merged --pr 2 && is invalidated "is at $(git rev-parse --short=10 HEAD~)"
ask inspect pr-merged --pr 2 --head HEAD~ && is changed "closed without merging"
git switch -qc kept main
commit kept merged
push kept
status gate success
open_pull kept Kept
eventually api POST $repo/pulls/3/merge '{"Do": "merge"}'
commit kept "after the merge"
push kept
follows 3
look pr-merged --pr 3 && is invalidated "is at $(git rev-parse --short=10 HEAD~)"
ask inspect pr-merged --pr 3 --head HEAD~ && is satisfied "was merged"
ask inspect checks-terminal --pr 3 --head HEAD~ --check gate && is satisfied passed
git switch -q two

echo "-- tags and releases"
git tag -am one 'v/1#'
git tag -am two v2 'v/1#'
git tag -am three v3 v2
git tag light
git tag v-old main
begin tag-target --tag v3
push --tags
ends satisfied "tag v3 points at $(git rev-parse --short=10 HEAD)"
# Gitea records pushed tags in the background, just after it tells of them, and that would publish a draft made meanwhile.
eventually shows /activities/feeds 'any(.op_type == "push_tag" and (.ref_name | endswith("v/1#")))'
sleep 2
for tag in 'v/1#' v2 light; do look tag-target --tag "$tag" && is satisfied "points at"; done
look tag-target --tag v-old && is invalidated "tag v-old is at"
look tag-target --tag lig && is waiting "there is no tag lig yet"
upload() {
    curl -fsS --noproxy '*' -o /dev/null -H "Authorization: token $API_TOKEN" -F attachment=@two \
        "$GITEA_URL/api/v1$repo/releases/$release/assets?name=$1"
}
assets=(release-assets --tag 'v/1#' --asset app.zip)
look "${assets[@]}" && is waiting "no published release"
release=$(api POST $repo/releases '{"tag_name": "v/1#", "draft": true}' | jq .id)
upload app.zip
look "${assets[@]}"
is waiting "no published release"
has .observation.release.draft
begin "${assets[@]}" --asset late.zip
api PATCH "$repo/releases/$release" '{"draft": false}' >/dev/null
eventually saved '.observation.release.draft == false and .terminalResult == null'
upload late.zip
ends satisfied 'published with "app.zip" and "late.zip"'

echo "-- Actions, on a draft that has a conflict"
git switch -qc three main
mkdir -p .gitea/workflows
for name in ci gate; do
    echo "{name: ${name^^}, on: pull_request, jobs: {$name: {runs-on: any, steps: [{run: 'true'}]}}}" >.gitea/workflows/$name.yml
done
commit one conflict
push three
open_pull three "WIP: Three"
eventually shows /actions/runs '.total_count == 2'
all=(checks-terminal --pr 4 --all-workflows)
look "${all[@]}" --rest-page-size 1 && is waiting '2 running, 0 failed; waiting for "ci.yml" and "gate.yml"'
runner_register owner/app
ci=$(runner_take) gate=$(runner_take)
run=(workflow-terminal --run-id "$(jq -r .context.run_id <<<"$ci")")
begin "${run[@]}"
runner_end "$ci" SUCCESS
ends satisfied succeeded
GITHUB_REPOSITORY=owner/app GITHUB_RUN_ID=$(jq -r .context.run_id <<<"$gate") \
    ask wait "${all[@]}" --head HEAD --timeout 1m --interval 0.1
is satisfied 'apart from "gate.yml"'
begin "${all[@]}" --check 'CI / ci (pull_request)'
runner_end "$gate" SUCCESS
ends satisfied "2 workflow runs with 2 jobs passed"
commit one worse
push three
eventually shows /actions/runs '.total_count == 4'
begin "${all[@]}"
runner_end "$(runner_take)" FAILURE
ends changed 'job "ci" of "ci.yml" failed'
reader=$(gitea_user reader)
api PUT $repo/collaborators/reader '{"permission": "read"}' >/dev/null
GITEA_TOKEN=$reader look "${all[@]}" && is operational-error "an administrator of the repository"
GITEA_TOKEN=$reader look checks-terminal --pr 4 --check 'CI / ci (pull_request)' && is changed failed

echo "-- a renamed repository"
api PATCH $repo '{"name": "renamed"}' >/dev/null
look checks-terminal --pr 4 --check 'CI / ci (pull_request)' --rest-page-size 2 && is changed failed
