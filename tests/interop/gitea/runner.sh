# shellcheck shell=bash
# Takes the place of an Actions runner: it registers, takes jobs and reports how they ended, but runs nothing.
# Runs, jobs and their statuses are then Gitea's own.

runner_headers=()

runner_call() {
    curl -fsS --noproxy '*' "${runner_headers[@]}" --json "$2" "$GITEA_URL/api/actions/runner.v1.RunnerService/$1"
}

# runner_register OWNER/REPO
runner_register() {
    local token runner
    token=$(api POST "/repos/$1/actions/runners/registration-token" | jq .token)
    runner=$(runner_call Register "{\"name\": \"check\", \"token\": $token, \"labels\": [\"any\"]}")
    runner_headers=(-H "x-runner-uuid: $(jq -r .runner.uuid <<<"$runner")" -H "x-runner-token: $(jq -r .runner.token <<<"$runner")")
}

# Starts the oldest job that is queued, and prints its task.
runner_take() { runner_call FetchTask '{}' | jq -ce .task; }

# runner_end TASK SUCCESS|FAILURE
runner_end() {
    runner_call UpdateTask "$(jq --arg result "RESULT_$2" '{state: {id, $result, stoppedAt: now | todate}}' <<<"$1")" >/dev/null
}
