#!/usr/bin/env bash
# Runs the checks that are named, or else all of them, three at a time. It prints the output of each when that has ended.
set -euo pipefail

# The longest start first, so that the lanes end together.
longest=(agents install cockpit gitea-week hook-managers packages gitea migrations)

# run NAME
run() {
    local output began=$SECONDS status=0
    output=$(bash "tests/interop/$1.sh" </dev/null 2>&1) || { status=1 && output+=$'\n'"FAILED: $1"; }
    printf '\n== %s, in %d s\n%s\n' "$1" $((SECONDS - began)) "$output"
    return $status
}
export -f run

if [ $# = 0 ]; then
    mapfile -t names < <({ printf '%s\n' "${longest[@]}" && basename -s .sh tests/interop/*.sh; } | awk '!seen[$0]++')
    set -- "${names[@]}"
fi
# shellcheck disable=SC2016
printf '%s\n' "$@" | xargs -n 1 -P 3 bash -c 'run "$1"' bash
