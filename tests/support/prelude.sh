# shellcheck shell=sh
# The few words that cases use beyond sh, git and majordomus.

# team NAME...: a bare origin.git, and a clone of it for each NAME with the hooks installed.
# The trunk starts with a README, whatever is in ./seed, and a policy.toml read from stdin.
team() {
    git init -q --bare "$ROOT/origin.git" &&
        git init -q "$ROOT/seed" &&
        cat >"$ROOT/seed/policy.toml" &&
        echo hello >"$ROOT/seed/README" &&
        git -C "$ROOT/seed" add . &&
        git -C "$ROOT/seed" commit -qm 'Begin' &&
        git -C "$ROOT/seed" remote add origin "$ROOT/origin.git" &&
        git -C "$ROOT/seed" push -q origin main || return
    for member in "$@"; do
        git clone -q "$ROOT/origin.git" "$ROOT/$member" &&
            majordomus -C "$ROOT/$member" install >/dev/null || return
    done
}

# advance N: somebody without the hooks pushes N commits to the trunk.
advance() {
    git -C "$ROOT/seed" pull -q --ff-only origin main || return
    parent="from $(git -C "$ROOT/seed" rev-parse HEAD)"
    for step in $(seq "$1"); do
        printf 'commit refs/heads/main\ncommitter Tester <tester@example.com> now\ndata <<.\nStep %s\n.\n%s\n' "$step" "$parent"
        parent=
    done | git -C "$ROOT/seed" fast-import --quiet --date-format=now &&
        git -C "$ROOT/seed" push -q origin main
}

# write FILE [N]: appends N lines (10 unless given) to FILE, creating its folder.
write() {
    mkdir -p "$(dirname "./$1")" && seq "${2:-10}" | sed "s/^/$(printf %s "$1" | cksum | cut -d' ' -f1) /" >>"$1"
}

# save FILE [N]: writes, stages and commits.
save() {
    write "$@" && git add -- "$1" && git commit -qm "Change $1"
}

# workplan ID [LINE]...: starts workplans/ID.md, with each LINE in its front matter.
workplan() {
    mkdir -p workplans && WORKPLAN="workplans/$1.md" &&
        printf '%s\n' --- "id: $1" >"$WORKPLAN" && shift && printf '%s\n' "$@" --- >>"$WORKPLAN"
}

# task ID TITLE LINE...: appends a task block with each LINE to the workplan that was started last.
task() {
    printf '%s\n' '' "## $2" '' '```task' "id: $1" >>"$WORKPLAN" && shift 2 &&
        printf '%s\n' "$@" '```' >>"$WORKPLAN"
}

# backlog_config [LINE]...: writes the configuration of a Backlog.md project, with each LINE in it.
backlog_config() {
    mkdir -p backlog && printf '%s\n' 'project_name: "Shop"' "$@" >backlog/config.yml
}

# backlog_task FOLDER ID TITLE LINE...: writes a task as Backlog.md does, with each LINE in its front matter.
backlog_task() {
    mkdir -p "backlog/$1" && TASK="backlog/$1/$(echo "$2" | tr '[:upper:]' '[:lower:]') - $3.md" &&
        printf '%s\n' --- "id: $2" "title: $3" >"$TASK" && shift 3 && printf '%s\n' "$@" --- >>"$TASK"
}

# edit FILE SCRIPT: changes FILE with sed.
edit() {
    sed "$2" "$1" >"$ROOT/.home/edited" && cat "$ROOT/.home/edited" >"$1"
}

# repair: pastes the first repair that the previous step printed.
repair() {
    pasted=$(sed -n 's/^ *repair: //p' "$LAST" | head -n 1)
    [ -n "$pasted" ] && eval "$pasted"
}

# settle: waits until no background refresher of the current clone is at work.
settle() {
    majordomus hook settle
}

# verdict COMMAND...: runs it, and prints only the rules that it named and whether it went through.
verdict() {
    code=0
    "$@" >"$ROOT/.home/verdict" 2>&1 || code=$?
    named=$(grep -oE '(refused|warning)\[[a-z-]*\]|unverified' "$ROOT/.home/verdict" | uniq | tr '\n' ' ')
    if [ $code = 0 ]; then echo "${named}passed"; else echo "${named}stopped"; fi
}

# fact NAME: that line of the briefing, without the age of the answer.
fact() {
    majordomus context | sed -n "/^$1 /{s/, asked [^;]*//;p;}"
}

# states: each session on the board, with its state.
states() {
    majordomus board --json | grep -oE '"name":"[^"]*","intent":"[^"]*","state":"[a-z]*"' | cut -d'"' -f4,12 | tr '"' ' '
}

# squash BRANCH [keep]: somebody without the hooks squashes BRANCH onto the trunk, and deletes it.
squash() (
    cd "$ROOT/seed" && git switch -q main && git pull -q --ff-only origin main && git fetch -q origin "$1" &&
        git merge -q --squash FETCH_HEAD >/dev/null 2>&1 && git commit -qm "Squash $1" &&
        if [ "${2:-}" = keep ]; then git push -q origin main; else git push -q origin main ":$1"; fi
)

# work: each branch on the board, with its worker and its state.
work() {
    majordomus board --json | grep -oE '"branch":"[^"]*","by":"[^"]*","user":"[^"]*","intent":"[^"]*","state":"[a-z-]*"' |
        cut -d'"' -f4,8,20 | tr '"' ' '
}

# distant SECONDS: each connection of this clone to its origin takes that long, and each push adds a line to $ROOT/pushes.
distant() {
    git config remote.origin.uploadpack "sleep $1; git upload-pack" &&
        git config remote.origin.receivepack "echo >>'$ROOT/pushes'; sleep $1; git receive-pack"
}

# numbers FILE: a file of the numbers 1 to 40, one on each line.
numbers() {
    mkdir -p "$(dirname "./$1")" && seq 40 >"$1"
}

# change FILE LINE WORD: replaces that line. commit_change also commits it.
change() {
    edit "$1" "$2s/.*/$3/"
}
commit_change() {
    change "$@" && git commit -qm "Change $1 to $3" -- "$1"
}

# collisions [ARGUMENT]...: each collision in a line, and what is unverified.
collisions() {
    majordomus collisions --json "$@" | sed 's/"muted":\[{.*"why":"[a-z_]*"}\]//' | grep -oE '\{"(of|with|what)":[^}]*' |
        sed -E 's/,"(user|first|on_board|committed|work|of_work)":[^,]*//g; s/,"certain":true//; s/"[a-z]*"://g; s/null/-/g; s/\[([0-9]*),([0-9]*)\]/\1-\2/; s/[{"]//g; s/,/ /g'
}

# alembic REVISION [PARENT]...: writes db/versions/REVISION.py, an Alembic migration.
alembic() {
    mkdir -p db/versions && migration="db/versions/$1.py" && printf '"""Step."""\nrevision: str = "%s"\n' "$1" >"$migration" && shift &&
        case $# in
        0) echo 'down_revision = None' ;;
        1) echo "down_revision = \"$1\"" ;;
        *) echo "down_revision = ($(printf '"%s", ' "$@"))" ;;
        esac >>"$migration"
}

# django APP NAME [PARENT]: writes APP/migrations/NAME.py, a Django migration.
django() {
    mkdir -p "$1/migrations" && printf '%s\n' 'class Migration(migrations.Migration):' '    dependencies = [' \
        "        ('auth', '0001_initial')," ${3:+"        ('$1', '$3'),"} '    ]' >"$1/migrations/$2.py"
}
