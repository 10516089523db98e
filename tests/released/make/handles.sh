# shellcheck shell=bash
# A handle for each condition of `await`, and a logbook that has seen a `finish`.

# pause CONDITION [SUBJECT]
pause() {
    exits 124 majordomus await --json --timeout 0 "--$1" "${@:2}" | field resume >"../said/$1"
}

origin
clone two
git switch -qc topic && save src/theirs 1 && git push origin topic
as holder majordomus start 'Hold a file' --path src/theirs

clone one
majordomus start 'Earlier work'
majordomus finish
majordomus start 'Wait for others' --path src/ours
pause green topic
pause landed origin/topic
pause trunk-moved
pause free src
pause task T1
settle
pack origin.git one said
