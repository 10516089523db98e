# shellcheck shell=bash
# A clone as a power cut leaves it: a push has landed and is not confirmed, and its callers are gone.

# The origin stops before and after each update of a ref, until `step` lets it go on.
stopped() { eventually test -e "$ROOT/stopped"; }
step() { stopped && rm "$ROOT/stopped"; }

# killed WORD ARGUMENT...: kills the command once it has handed in an operation with that word.
killed() {
    majordomus "${@:2}" &
    eventually sh -c "grep -qs '\"$1\"' .git/majordomus/inbox-*/* .git/majordomus/board-*.json"
    kill -KILL $!
}

origin
clone two
majordomus start 'Work elsewhere' --path theirs/all
clone one
majordomus start 'Interrupted work'
as impatient majordomus start 'Work in a hurry'
settle

mkdir ../origin.git/hooks
for hook in pre-receive post-receive; do
    printf '#!/bin/sh\ntouch ../stopped\nwhile [ -e ../stopped ]; do sleep 0.05; done\n' >../origin.git/hooks/$hook
    chmod +x ../origin.git/hooks/$hook
done

# The first push outlasts its caller's patience, so the ledger keeps the outcome.
edit policy.toml 's/120s/3s/'
exits 124 as impatient majordomus claim --next adr
git checkout policy.toml
# The second one's outcome stays in the outbox.
killed delivered claim delivered
step && step && stopped
# The third holds a grant and a refusal.
killed attempted claim attempted --next adr
killed theirs claim theirs
step && step && stopped
killed handed-in claim handed-in
git -C ../origin.git update-ref refs/before-the-push refs/majordomus/board
step && stopped

rm -r ../origin.git/hooks
holds .git/majordomus/board-*.json decisions Ok Err held
holds .git/majordomus/inbox-*/* handed-in
holds .git/majordomus/outbox/* delivered
pack origin.git one
step && settle
