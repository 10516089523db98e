#!/usr/bin/env bash
# Makes the fixtures NAME.txt, or all of them, by running make/NAME.sh with release 0.1.0:
#
#     RELEASED=/path/to/0.1.0 NEW_GIT=/path/to/git-2.54 tests/released/make.sh [NAME]...
#
# It needs Linux and Python. A fixture records a release, so it is never made again to get a test to pass.
set -euo pipefail

here=$(realpath "$(dirname "$0")")

if [ "${1:-}" != --scene ]; then
    [ $# -gt 0 ] || mapfile -t all < <(basename -s .sh "$here"/make/*.sh)
    for name in "$@" "${all[@]}"; do
        scratch=$(realpath "$(mktemp -d)")
        mkdir -p "$scratch/.home/bin"
        cp "${RELEASED:?}" "$scratch/.home/bin/majordomus"
        ln -s "$(command -v git)" "$scratch/.home/bin/git"
        # A namespace gives the machine a name that is nobody's.
        env -i PATH="$scratch/.home/bin:/usr/bin:/bin" HOME="$scratch/.home" ROOT="$scratch" NEW_GIT="${NEW_GIT:-}" \
            GIT_CONFIG_NOSYSTEM=1 LC_ALL=C TZ=UTC unshare --map-root-user --uts bash "$0" --scene "$name"
        rm -rf "$scratch"
        echo "$name.txt: $(wc -c <"$here/$name.txt") bytes"
    done
    exit
fi

name=$2
hostname example
cd "$ROOT"
exec 3>&2 >"$HOME/log" 2>&1
trap '[ $? = 0 ] || tail -n 30 "$HOME/log" >&3' EXIT
set -x
printf '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\ntemplateDir =\n' >"$HOME/.gitconfig"
# shellcheck source=/dev/null
. "$here/../support/prelude.sh"

# at HOURS: sets the clock, counting from a day long past. So the tests always run far from a fixture's time.
at() {
    local moment=$(($(date -d 2025-06-02T12:00:00Z +%s) + $1 * 3600))
    skew=$((moment - $(date +%s)))
    export MAJORDOMUS_CLOCK_SKEW=${skew}s GIT_AUTHOR_DATE="$moment +0000" GIT_COMMITTER_DATE="$moment +0000"
}

policy() {
    cat <<'.'
[trunk]
max_behind = 5
fetch_timeout = "120s"
hook_timeout = "120s"
[identifiers]
adr = "adr/{id}-*.md"
[gate]
commands = ['touch "$ROOT/entered"; while [ -e "$ROOT/hold" ]; do sleep 0.05; done']
.
}

# origin: a remote whose trunk has the policy and two tasks.
origin() {
    (mkdir seed && cd seed && workplan W 'status: active' && task T1 First 'status: todo' && task T2 Second 'status: todo')
    policy | team
}

# clone NAME: makes it and goes there. Stored answers are tied to the remote's URL, so that must not hold $ROOT.
clone() {
    git clone -q "$ROOT/origin.git" "$ROOT/$1" && cd "$ROOT/$1" && git remote set-url origin ../origin.git
}

member() { clone "$1" && majordomus install; }

# as SESSION COMMAND...
as() { MAJORDOMUS_SESSION=$1 "${@:2}"; }

# exits CODE COMMAND...
exits() {
    local code=0
    "${@:2}" || code=$?
    [ "$code" = "$1" ]
}

# field NAME: the first text of that name in the JSON on stdin.
field() { grep -oE "\"$1\":\"[^\"]*\"" | sed -n 1p | cut -d'"' -f4; }

eventually() {
    for _ in $(seq 600); do
        if "$@"; then return; fi
        sleep 0.05
    done
    return 1
}

# holds FILE WORD...: the scene has made 0.1.0 write each of these JSON keys or values.
holds() {
    for word in "${@:2}"; do grep -qF "\"$word\"" "$1"; done
}

# entry KIND PATH, with its content on stdin. tests/integration/released/fixture.rs reads these.
entry() {
    printf '\n=== %s %s\n' "$1" "$2"
    sed "s|$ROOT|@ROOT@|g"
}

# pack PATH...: writes the fixture. Each repository's objects and refs become one stream, and the rest stays as it is.
pack() (
    set +x
    cd "$ROOT"
    exec >"$here/$name.txt"
    echo "Written by majordomus 0.1.0, in make/$name.sh."
    date -d "@$(($(date +%s) + skew + 1))" +%FT%TZ | entry clock .
    find "$@" -name objects -prune -printf '%h\n' | sort | while read -r repository; do
        git --git-dir "$repository" fast-export --all | entry history "$repository"
    done
    # Left out: what the stream holds, git's scraps, libgit2's samples, and a cache that is sealed to this machine.
    local left_out='/(objects|packed-refs|index|[A-Z]+_HEAD|COMMIT_EDITMSG|store/(hooks|info|description)|wiring-.*json)$'
    find "$@" -regextype egrep \( -regex ".*$left_out" -o -name refs ! -path '*/logs/*' \) -prune -o ! -type d -print |
        sort | while read -r path; do
        if [ -L "$path" ]; then
            readlink -n "$path" | entry link "$path"
        elif [ -x "$path" ]; then
            cat -- "$path" | entry script "$path"
        else
            cat -- "$path" | entry file "$path"
        fi
        # A linked worktree is known by the date of this file.
        [ "${path##*/}" != commondir ] || date -r "$path" +%FT%T.%NZ | entry date "$path"
    done
)

mkdir said
at 0
# shellcheck source=/dev/null
. "$here/make/$name.sh"
