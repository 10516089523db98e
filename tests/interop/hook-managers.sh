#!/usr/bin/env bash
# Commits and pushes through the real pre-commit, prek, lefthook, husky and Git LFS, and through git's configured hooks.
# Arguments choose among the scenarios, which are listed at the end.
set -euo pipefail

top=$PWD
tools=$(tests/interop/support/tools.sh hook_managers)
new_git=$(tests/interop/support/tools.sh git)/conda/bin/git

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin" "$work/home"
ln -s "$MAJORDOMUS" "$work/bin/majordomus"
ln -s "$(node -p process.execPath)" "$work/bin/node"
export PATH=$work/bin:$tools/bin:$PATH HOME=$work/home GIT_CONFIG_NOSYSTEM=1 NO_COLOR=1
unset XDG_CONFIG_HOME XDG_CACHE_HOME CI
git config --global user.name Tester
git config --global user.email tester@example.com
git config --global init.defaultBranch main

fail() {
    echo "FAILED: $*" >&2
    cat "$ROOT/said" >&2
    exit 1
}
passes() { "$@" >"$ROOT/said" 2>&1 || fail "$*"; }
fails() { if "$@" >"$ROOT/said" 2>&1; then fail "$* went through"; fi; }
said() { grep -qF -- "$1" "$ROOT/said" || fail "it did not say: $1"; }
unhooked() { git -c core.hooksPath=/dev/null -c hook.majordomus-pre-commit.enabled=false "$@"; }
commit_all() { git add -A && unhooked commit -q --allow-empty -m Configure && unhooked -c hook.majordomus-pre-push.enabled=false push -q origin main; }
mend() { eval "$(sed -n 's/^ *repair: //p' "$ROOT/said" | head -n 1)" >/dev/null; }
runs() { wc -l <"$ROOT/lint.log"; }

# A clone, and the team's own check, which counts its runs and refuses when there is a veto.
begin() {
    # shellcheck source=/dev/null
    . "$top/tests/support/prelude.sh"
    mkdir "$ROOT" && touch "$ROOT/said" "$ROOT/lint.log"
    team </dev/null
    git clone -q "$ROOT/origin.git" "$ROOT/one" && cd "$ROOT/one"
    cat >lint <<'LINT'
#!/bin/sh
echo ran >>"$ROOT/lint.log"
[ ! -e "$ROOT/veto" ]
LINT
    chmod +x lint
}

# With majordomus installed: both it and the team's check count, and doctor proves that without running theirs.
guards() {
    local before
    before=$(runs)
    echo unstaged >>README
    passes majordomus doctor
    said "proven"
    said "$1"
    [ "$(runs)" = "$before" ] || fail "doctor ran the team's check"
    [ "$(git status --short)" = " M README" ] || fail "doctor changed the work tree"
    git checkout -q README
    passes majordomus context
    if grep -q 'majordomus install' "$ROOT/said"; then fail "the briefing misses the hooks"; fi

    passes save small 1
    said "warning[not-announced]"
    [ "$(runs)" = $((before + 1)) ] || fail "the team's check did not run exactly once"
    passes git push origin main
    said "warning[not-announced]"
    touch "$ROOT/veto" && fails save small 1 && rm "$ROOT/veto"
    fails save big
    [ "$(grep -c 'refused\[not-announced\]' "$ROOT/said")" = 1 ] || fail "not refused exactly once"
    unhooked commit -qm Big
    fails git push origin main
    said "refused[not-announced]"
    passes majordomus start 'Add files' --path big --path small
    passes git push origin main
}

# Installs beside a manager that is set up, uses the result, and uninstalls.
through() {
    local manager=$1 switch=$2 hooks generated configured
    hooks=$(git rev-parse --git-path hooks)
    generated=$(cat "$hooks"/pre-{commit,push})
    commit_all && configured=$(git rev-parse HEAD)
    fails majordomus doctor
    said "$manager is in charge"
    mend
    [ "$(cat "$hooks"/pre-{commit,push})" = "$generated" ] || fail "a generated file was edited"
    if git diff | grep -q -e '^-[^-]' -e "$work" -e "$MAJORDOMUS"; then fail "a line was lost, or a path got in"; fi
    commit_all
    passes majordomus install
    said unchanged
    [ -z "$(git status --short)" ] || fail "the second install changed something"
    fails env "$switch" majordomus doctor
    said "unset ${switch%%=*}"
    guards "pre-push runs through $manager"

    # Without the program on PATH, and then for a colleague who does not have it.
    mv "$work/bin/majordomus" "$work/bin/away"
    git config majordomus.program "$MAJORDOMUS"
    passes save other && said "warning[unclaimed-path]"
    git config --unset majordomus.program
    passes save other && said "majordomus is missing"
    mv "$work/bin/away" "$work/bin/majordomus"

    passes majordomus uninstall
    said "commit the change"
    [ -z "$(git diff "$configured" -- . ':!big' ':!small' ':!other')" ] || fail "uninstall left something"
}

pre_commit_config() {
    cat >.pre-commit-config.yaml <<'YAML'
# The team's checks.
repos:
-   repo: local
    hooks:
    -   id: lint # keep this quick
        name: lint
        entry: ./lint
        language: system
        always_run: true
        stages: [pre-commit]
# Nothing follows.
fail_fast: false
YAML
}

with_pre_commit() {
    pre_commit_config
    passes "$1" install -t pre-commit -t pre-push
    through "$1" SKIP=majordomus-pre-commit
}

scenario() {
    case $1 in
    pre-commit | prek) with_pre_commit "$1" ;;
    prek-toml)
        cat >prek.toml <<'TOML'
# The team's checks.
[[repos]]
repo = "local"
hooks = [{ id = "lint", name = "lint", entry = "./lint", language = "system", always_run = true, stages = ["pre-commit"] }]
TOML
        passes prek install -t pre-commit -t pre-push
        through prek SKIP=majordomus-pre-push
        ;;
    prek-subfolder)
        # prek runs every hook in the subproject that it was installed from. Each repair is pasted where git ran.
        printf '[rules]\nunclaimed-path = "refuse"\n' >>policy.toml
        mkdir -p web src/deep && mv lint web && (cd web && pre_commit_config) && commit_all
        (cd web && passes prek install -t pre-commit -t pre-push)
        passes majordomus install
        git worktree add -q ../two
        for folder in one one/web one/src/deep two two/web; do
            file=src/${folder//\//-}.rs
            (cd "$ROOT/${folder%%/*}" && write "$file" && git add "$file")
            cd "$ROOT/$folder"
            passes majordomus start work --path :/docs
            fails git commit -m 'Add a file'
            mend
            passes git commit -m 'Add a file'
            passes majordomus context
            said "$file"
            passes majordomus finish --abandon
        done
        ;;
    manifest)
        # The shipped manifest, except that the program comes from PATH and is not built again.
        passes pre-commit validate-manifest "$top/.pre-commit-hooks.yaml"
        passes prek validate-manifest "$top/.pre-commit-hooks.yaml"
        git init -q "$ROOT/upstream"
        sed 's/language: rust/language: system/' "$top/.pre-commit-hooks.yaml" >"$ROOT/upstream/.pre-commit-hooks.yaml"
        git -C "$ROOT/upstream" add . && git -C "$ROOT/upstream" commit -qm Manifest
        pre_commit_config
        sed -i "/^# Nothing/i -   {repo: $ROOT/upstream, rev: $(git -C "$ROOT/upstream" rev-parse HEAD), hooks: [{id: majordomus-pre-commit}, {id: majordomus-pre-push}]}" .pre-commit-config.yaml
        passes pre-commit install -t pre-commit -t pre-push
        commit_all
        # Before the manager has fetched it, the pinned entry can be neither proven nor replaced.
        mv "$ROOT/upstream" "$ROOT/away"
        passes majordomus install
        [ -z "$(git status --short)" ] || fail "a second entry was added"
        passes majordomus doctor
        said "has to fetch and build majordomus"
        mv "$ROOT/away" "$ROOT/upstream"
        guards "pre-push runs through pre-commit"
        ;;
    moved-aside)
        # A manager that comes after us moves the shim aside and goes on running it.
        passes majordomus install
        pre_commit_config
        passes pre-commit install
        commit_all
        guards "pre-commit runs, pre-push runs"
        passes majordomus uninstall
        if grep -rq majordomus .git/hooks --exclude='*.sample' --exclude=pre-commit; then fail "a shim is left"; fi
        ;;
    init)
        git rm -q policy.toml && pre_commit_config && commit_all
        passes pre-commit install
        passes majordomus init
        passes eval "$(sed -n 's/^next: //p' "$ROOT/said")"
        [ -z "$(git status --short)" ] || fail "the next command left something out"
        passes git push origin main
        ;;
    prek-after-forwarding)
        mkdir "$ROOT/global" && git config core.hooksPath "$ROOT/global"
        pre_commit_config && commit_all
        passes majordomus install
        passes prek install
        passes majordomus install
        guards "pre-commit runs, pre-push runs"
        ;;
    lefthook-by-hand)
        # An entry without `use_stdin` sees no refs. lefthook would not quote the apostrophe for us.
        ln -s origin.git "$ROOT/it's.git" && git remote set-url origin "$ROOT/it's.git"
        printf 'pre-commit:\n  jobs:\n  - run: ./lint\npre-push:\n  jobs:\n  - run: majordomus hook pre-push\n' >lefthook.yml
        passes lefthook install
        fails majordomus doctor
        said "does not hand the pushed refs"
        mend
        commit_all
        guards "pre-push runs through lefthook"
        ;;
    lfs-first | lfs-later)
        # Git LFS installs its hooks as soon as it is used, but never over another.
        passes git lfs install --local --skip-repo
        [ "$1" = lfs-first ] || passes majordomus install
        passes git lfs track '*.bin'
        passes majordomus install
        passes majordomus doctor
        git add .gitattributes
        write big && git add big && fails git commit -m Big && said "refused[not-announced]"
        passes majordomus start 'Add a large file' --path .
        passes save large.bin
        passes git push origin main
        [ -n "$(find "$ROOT/origin.git" -path '*/lfs/objects/*' -type f)" ] || fail "the large file was not uploaded"
        ;;
    lefthook)
        printf '# The team.\npre-commit:\n  commands:\n    lint:\n      run: ./lint # quick\n\npre-push:\n  commands:\n    refs:\n      run: cat\n      use_stdin: true\n' >lefthook.yml
        passes lefthook install
        through lefthook LEFTHOOK=0
        ;;
    lefthook-jobs)
        # lefthook has no pre-push hook here, so that one is a shim, which must outlive lefthook's own syncing.
        printf 'pre-commit:\n  jobs:\n  - run: ./lint\n' >lefthook.yml
        passes lefthook install
        passes majordomus install
        commit_all
        guards "pre-commit runs through lefthook, pre-push runs"
        printf 'pre-commit:\n  skip: true\n' >lefthook-local.yml
        fails majordomus doctor
        said "lefthook does not run our entry"
        ;;
    husky)
        passes node "$tools/node_modules/husky/bin.js"
        echo './lint && true' >.husky/pre-commit
        echo 'grep -q refs/heads/main' >.husky/pre-push
        through husky HUSKY=0
        passes majordomus install && commit_all
        git worktree add -q ../two
        fails majordomus doctor
        said "husky has not generated"
        mend
        passes majordomus doctor
        cd ../two && fails save unannounced && said "refused[not-announced]"
        ;;
    husky-8)
        passes node "$tools/node_modules/husky-8/lib/bin.js" install
        passes node "$tools/node_modules/husky-8/lib/bin.js" add .husky/pre-commit ./lint
        passes majordomus install
        commit_all
        guards "pre-push runs through husky"
        ;;
    husky-4)
        # Its hooks find out what to do from their own name and folder, and are simply chained.
        echo node_modules >.gitignore
        mkdir -p node_modules/.bin && ln -s "$tools/node_modules/husky-4/bin/run.js" node_modules/.bin/husky-run
        echo '{"husky": {"hooks": {"pre-commit": "./lint"}}}' >package.json
        passes env INIT_CWD="$PWD" npm_config_user_agent='npm/10.0.0 node/v20.0.0' node "$tools/node_modules/husky-4/husky.js" install
        passes majordomus install
        commit_all
        guards "pre-commit runs, pre-push runs"
        ;;
    git-config)
        mkdir "$ROOT/bin" && ln -s "$new_git" "$ROOT/bin/git" && PATH=$ROOT/bin:$PATH
        git config hook.lint.event pre-commit && git config hook.lint.command ./lint
        commit_all && cp .git/config "$ROOT/config"
        passes majordomus install
        # Gemini CLI's shell turns file hooks off; install then moves ours into the configuration.
        export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=
        fails majordomus doctor
        passes majordomus install
        fails save big && said "refused[not-announced]" && git reset -q --hard
        unset GIT_CONFIG_COUNT
        git config hook.majordomus-pre-push.enabled false
        fails majordomus doctor
        mend
        guards "pre-push runs through git's configuration"
        passes majordomus uninstall
        cmp .git/config "$ROOT/config"
        # A hooks folder that is not ours needs no forwarding here.
        git config core.hooksPath "$ROOT/shared-hooks"
        passes majordomus install
        said "through git's configuration"
        ;;
    *) fail "there is no scenario $1" ;;
    esac
}

[ $# -gt 0 ] || set -- pre-commit prek prek-toml prek-subfolder manifest moved-aside init prek-after-forwarding \
    lefthook lefthook-jobs lefthook-by-hand husky husky-8 husky-4 lfs-first lfs-later git-config
for name in "$@"; do
    echo "hook managers: $name"
    export ROOT=$work/$name
    (
        begin
        scenario "$name"
    )
done
