#!/usr/bin/env bash
# Makes the fixtures VERSION/NAME.txt, or all of them, by running the scenes make/NAME.sh with a released program:
#
#     RELEASED=/path/to/majordomus NEW_GIT=/path/to/git-2.54 tests/released/make.sh [NAME]...
#
# It needs Linux, Python and ip. A fixture records a release, so it is never made again to get a test to pass.
set -euo pipefail

here=$(realpath "$(dirname "$0")")

if [ "${1:-}" != --scene ]; then
    [ $# -gt 0 ] || mapfile -t all < <(basename -s .sh "$here"/make/*.sh)
    release=$("${RELEASED:?}" --version | cut -d' ' -f2)
    mkdir -p "$here/$release"
    for name in "$@" "${all[@]}"; do
        scratch=$(realpath "$(mktemp -d)")
        mkdir -p "$scratch/.home/bin"
        cp "$RELEASED" "$scratch/.home/bin/majordomus"
        ln -s "$(command -v git)" "$scratch/.home/bin/git"
        # Namespaces give the machine a name and a network that are nobody's.
        env -i PATH="$scratch/.home/bin:/usr/bin:/bin:/usr/sbin" HOME="$scratch/.home" ROOT="$scratch" NEW_GIT="${NEW_GIT:-}" \
            GIT_CONFIG_NOSYSTEM=1 LC_ALL=C TZ=UTC unshare --map-root-user --uts --net bash "$0" --scene "$release" "$name"
        rm -rf "$scratch"
        echo "$release/$name.txt: $(wc -c <"$here/$release/$name.txt") bytes"
    done
    exit
fi

release=$2 name=$3
hostname example
ip link set lo up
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
    # git counts options such as --since=1.month from this time.
    export GIT_TEST_DATE_NOW=$moment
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

# larger_origin: as `origin`, with six tasks, some files of numbered lines, and the exempt branch release/1.2.
larger_origin() {
    mkdir seed && cd seed
    workplan W 'status: active'
    for number in 1 2 3 4 5 6; do task "T$number" "Task $number" 'status: todo'; done
    for file in cart docs old; do numbers $file; done
    policy | sed '1a exempt = ["release/*"]' | team
    git push -q origin main:refs/heads/release/1.2
    commit_change README 1 trunk
    git push -q origin main
}

# clone NAME: makes it and goes there. Stored answers are tied to the remote's URL, so that must not hold $ROOT.
clone() {
    git clone -q "$ROOT/origin.git" "$ROOT/$1" && cd "$ROOT/$1" && git remote set-url origin ../origin.git
}

member() { clone "$1" && majordomus install; }

# person NAME: a member whose git user has the clone's name, capitalised.
person() {
    member "$1"
    git config user.name "${1^}"
    git config user.email "$1@example.com"
}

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

# holds FILE WORD...: the scene has made the release write each of these JSON keys or values.
holds() {
    for word in "${@:2}"; do grep -qF "\"$word\"" "$1"; done
}

# document: the board as the remote holds it.
document() { git -C "$ROOT/origin.git" show refs/majordomus/board:board.json; }

# entry KIND PATH, with its content on stdin. tests/integration/released/fixture.rs reads these.
entry() {
    printf '\n=== %s %s\n' "$1" "$2"
    sed "s|$ROOT|@ROOT@|g"
}

hex() { od -An -v -tx1 -w60 | tr -d ' '; }

# unreachable REPOSITORY: a pack of the objects that only a reflog, an index or a journal knows of.
unreachable() {
    local all reachable
    all=$(git --git-dir "$1" cat-file --batch-all-objects --batch-check='%(objectname)')
    reachable=$(git --git-dir "$1" rev-list --all --objects --no-object-names | sort)
    comm -23 <(echo "$all") <(echo "$reachable") | git --git-dir "$1" pack-objects -q --stdout
}

# pack PATH...: writes the fixture. Each repository's objects and refs become one stream, and the rest stays as it is.
# shellcheck disable=SC2094 # `entry` only prints the path that it is given.
pack() (
    set +x
    cd "$ROOT"
    exec >"$here/$release/$name.txt"
    echo "Written by majordomus $release, in make/$name.sh."
    date -d "@$(($(date +%s) + skew + 1))" +%FT%TZ | entry clock .
    find "$@" -name objects -prune -printf '%h\n' | sort | while read -r repository; do
        git --git-dir "$repository" fast-export --all | entry history "$repository"
        if [[ $repository == */.git ]]; then
            unreachable "$repository" | hex | entry objects "$repository"
        fi
        if [ -e "$repository/objects/info/alternates" ]; then
            entry file "$repository/objects/info/alternates" <"$repository/objects/info/alternates"
        fi
        # The index is made again from HEAD, except where an update was stopped.
        if [ -e "$repository/majordomus-update" ]; then
            hex <"$repository/index" | entry bytes "$repository/index"
            hex <"$repository/majordomus-update/index" | entry bytes "$repository/majordomus-update/index"
        fi
    done
    # Left out: what the stream holds, git's scraps, libgit2's samples, and caches that are sealed to this machine.
    local left_out='/(objects|packed-refs|index|[A-Z]+_HEAD|COMMIT_EDITMSG|store/(hooks|info|description)|wiring-.*json|majordomus/cache)$'
    find "$@" -regextype egrep \( -regex ".*$left_out" -o -name refs ! -path '*/logs/*' \) -prune -o ! -type d -print |
        sort | while read -r path; do
        if [ -L "$path" ]; then
            readlink -n "$path" | entry link "$path"
        elif [ -x "$path" ]; then
            cat -- "$path" | entry script "$path"
        elif ! iconv -f UTF-8 -t UTF-8 "$path" >/dev/null 2>&1; then
            hex <"$path" | entry bytes "$path"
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
