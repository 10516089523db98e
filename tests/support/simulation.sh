# shellcheck shell=sh
# The words of the team simulation. Cases have them too, so that a simulation's transcript runs as a case.

# at WORKER SECONDS: goes to the worker's folder, and sets the clock of git and majordomus to SECONDS after the first call.
at() {
    real_time=$(date +%s)
    [ -e "$ROOT/.home/began" ] || echo "$real_time" >"$ROOT/.home/began"
    read -r began <"$ROOT/.home/began"
    export MAJORDOMUS_CLOCK_SKEW="$((began + $2 - real_time))s"
    export GIT_AUTHOR_DATE="$((began + $2)) +0000" GIT_COMMITTER_DATE="$((began + $2)) +0000"
    cd "$ROOT/$1" || return
}

# put FILE LINE COUNT MARKER: inserts COUNT numbered lines of MARKER after LINE, or at the end of a shorter file.
put() {
    mkdir -p "$(dirname "./$1")" && touch "$1" &&
        awk -v line="$2" -v count="$3" -v marker="$4" '
            function insert() { for (n = 1; n <= count; n++) print marker, n }
            { print }
            NR == line { insert() }
            END { if (NR < line) insert() }' "$1" >"$ROOT/.home/edited" &&
        cat "$ROOT/.home/edited" >"$1"
}

# keep_both: resolves every conflict by keeping the lines of both sides.
keep_both() {
    git diff --name-only --diff-filter=U | while read -r conflicted; do
        [ ! -e "$conflicted" ] || edit "$conflicted" '/^<<<<<<</d; /^=======/d; /^>>>>>>>/d'
        git add -A -- "$conflicted"
    done
}

# connect REMOTE [COMMAND]: runs COMMAND before each connection of this clone to REMOTE. Without one, connects as usual.
connect() {
    git config "remote.$1.uploadpack" "${2:+$2; }git-upload-pack" &&
        git config "remote.$1.receivepack" "${2:+$2; }git-receive-pack"
}

# lose_reply: the next push that moves a ref of origin.git is cut off before it is answered. keep_replies undoes this.
lose_reply() {
    cat >"$ROOT/origin.git/hooks/reference-transaction" <<'.'
#!/bin/sh
# A deletion still holds a lock at this point, so it is left alone.
if [ "$1" = committed ] && grep -qv ' 00* ' && rm "$0"; then kill -KILL $PPID; fi
.
    chmod +x "$ROOT/origin.git/hooks/reference-transaction"
}
keep_replies() {
    rm -f "$ROOT/origin.git/hooks/reference-transaction"
}

# killed MOMENT ARGUMENT...: runs majordomus, and kills it as one of its git commands ends. MOMENT says which:
#   head    the one that moves HEAD
#   files   the one that changes the files in src
#   N       the Nth
#   push    the first push; this kills whichever process of majordomus ran it, often a background job
killed() {
    trap_folder="$ROOT/.home/kill"
    mkdir -p "$trap_folder" && : >"$trap_folder/calls" && : >"$trap_folder/armed"
    cat >"$trap_folder/git" <<'.'
#!/bin/sh
here=${0%/*}
git=$ROOT/.home/bin/git
[ -e "$here/armed" ] || exec "$git" "$@"
[ "$KILL_MOMENT" = push ] || [ $PPID = "$KILL_PID" ] || exec "$git" "$@"
"$git" "$@"
code=$?
case $KILL_MOMENT in
head) [ "$("$git" --git-dir="$KILL_TOP/.git" rev-parse HEAD)" != "$KILL_HEAD" ] ;;
files) [ "$(cat "$KILL_TOP"/src/* | cksum)" != "$KILL_FILES" ] ;;
push) echo " $* " | grep -q ' push ' ;;
*) echo >>"$here/calls" && [ "$(grep -c ^ "$here/calls")" -ge "$KILL_MOMENT" ] ;;
esac && rm "$here/armed" 2>/dev/null && kill -KILL $PPID
exit $code
.
    chmod +x "$trap_folder/git"
    KILL_TOP=$PWD KILL_HEAD=$(git rev-parse HEAD) KILL_FILES=$(cat src/* | cksum) PATH="$trap_folder:$PATH" \
        sh -c 'export KILL_PID=$$ KILL_MOMENT="$0"; exec majordomus "$@"' "$@"
    killed_code=$?
    rm -f "$trap_folder/armed"
    return $killed_code
}
