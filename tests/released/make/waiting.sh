# shellcheck shell=bash
# Three clones that lost a race for the board, and then lost power. Their operations wait on their own refs. Another
# clone has decided those of `early`, and nobody has decided those of `late` and `hasty`. From 0.2.0 on.

# The origin stops the pushes of the clone that $STOPPED names, before and after it updates the refs.
stopped() { eventually test -e "$ROOT/stopped-$1"; }
step() { stopped "$1" && rm "$ROOT/stopped-$1"; }

# race NAME ARGUMENT...: that clone runs the command, which is killed while its push is stopped.
race() {
    STOPPED=$1 majordomus -C "../$1" "${@:2}" &
    stopped "$1"
    kill -KILL $!
}

# queue NAME TASK NUMBER: that clone queues operations that nobody waits for.
queue() {
    cd "../$1" || exit
    majordomus --offline take "$2"
    majordomus --offline ask "A question of $1"
    majordomus --offline claim "$1" "contested-$1" --id "adr:$3"
}

# lose NAME...: the winner's write gets to the board before the stopped pushes of these clones.
lose() {
    majordomus -C ../winner claim "contested-$1"
    for loser in "$@"; do
        step "$loser"
        stopped "$loser"
    done
}

larger_origin
for racer in winner early late hasty; do
    person $racer
    majordomus start "Work of $racer"
    settle
done

mkdir ../origin.git/hooks
for hook in pre-receive post-receive; do
    cat >../origin.git/hooks/$hook <<'.'
#!/bin/sh
[ -n "$STOPPED" ] || exit 0
touch "../stopped-$STOPPED"
while [ -e "../stopped-$STOPPED" ]; do sleep 0.05; done
.
    chmod +x ../origin.git/hooks/$hook
done
queue early T1 0001
race early context
lose early
queue late T2 0002
race late context
race hasty claim hasty --next adr
lose late hasty
rm -r ../origin.git/hooks

document >"$HOME/board.json"
holds "$HOME/board.json" outcomes "A question of early"
exits 1 holds "$HOME/board.json" "A question of late"
grep -F '"operations":[{' ../late/.git/majordomus/board-*.json
grep -F '"operations":[{' ../hasty/.git/majordomus/board-*.json
pack origin.git early late hasty
for racer in early late hasty; do
    step $racer
    (cd "../$racer" && settle)
done
