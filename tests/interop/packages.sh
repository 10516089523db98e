#!/usr/bin/env bash
# Installs the packages in $PACKAGES with each installer, over those of a lower version, with no Rust on PATH.
# Then runs the main job with no Python or Node there either. Arguments choose among the installers, listed at the end.
set -euo pipefail

top=$PWD
new=$(realpath "${PACKAGES:?}")
tools=$(tests/interop/support/tools.sh installers)
pip=$(tests/interop/support/tools.sh pip)/bin/pip

work=$(mktemp -d)
trap '[ -z "${REGISTRY_PID:-}" ] || kill "$REGISTRY_PID"; rm -rf "$work"' EXIT
old=$work/old
# The lower version is today's program with one more byte, which tells the two files apart.
{ cat "${MAJORDOMUS:?}" && echo; } >"$work/earlier" && chmod +x "$work/earlier"
.ci/package --program "$work/earlier" --as-version 0.0.1 --out "$old" >/dev/null
program=$(tar -xzOf "$new"/majordomus-*.tar.gz --wildcards '*/bin/majordomus' | sha256sum)
version=$(basename "$new"/*.whl | cut -d- -f2)
(cd "$new" && sha256sum --quiet --check SHA256SUMS)
# It checks each file against the wheel's own record.
"$tools/bin/wheel" unpack -d "$work/unpacked" "$new"/*.whl >/dev/null
coproc REGISTRY { exec node tests/interop/install/registry.mjs "$old/npm" "$new/npm"; }
read -r registry <&"${REGISTRY[0]}"

fail() { echo "FAILED: $*" >&2 && exit 1; }

mkdir "$work/system" "$work/installers"
for name in git sh cat dirname grep head ln mkdir readlink sed seq tar gzip uname; do
    ln -s "$(command -v "$name")" "$work/system"
done
ln -s "$(node -p process.execPath)" "$(command -v npm)" "$tools"/bin/{uv,pipx} "$work/installers"
python=$(python3 -c 'import sys; print(sys.executable)')

# Each takes a folder of packages and their version, and leaves the command in $prefix/bin.
by_archive() { tar -xzf "$1"/majordomus-*.tar.gz -C "$prefix" --strip-components 1; }
by_uv() {
    UV_TOOL_DIR=$prefix/tools UV_TOOL_BIN_DIR=$prefix/bin uv tool install -q --offline --no-cache --python "$python" "$1"/*.whl
}
by_pipx() {
    PIPX_HOME=$prefix/pipx PIPX_BIN_DIR=$prefix/bin PIPX_MAN_DIR=$prefix/share/man PIPX_DEFAULT_PYTHON=$python \
        pipx install -q --force "$1"/*.whl >/dev/null
}
by_pip() {
    [ -d "$prefix/bin" ] || "$python" -m venv --without-pip "$prefix/environment"
    "$pip" -q --python "$prefix/environment/bin/python" install --no-index "$1"/*.whl
    mkdir -p "$prefix/bin" && ln -sf "$prefix/environment/bin/majordomus" "$prefix/bin"
}
quiet_npm() { npm --loglevel error --no-audit --no-fund --ignore-scripts --cache "$work/npm-cache" "$@" >/dev/null; }
by_npm_files() { quiet_npm install --global --prefix "$prefix" --offline "$1"/npm/*.tgz; }
by_npm_global() { quiet_npm install --global --prefix "$prefix" --registry "$registry" "majordomus@$2"; }
by_npm_project() {
    quiet_npm install --save-dev --prefix "$prefix" --registry "$registry" "majordomus@$2"
    ln -sfn node_modules/.bin "$prefix/bin"
}

# hooks_reach CLONE PATH: with that PATH, a commit is judged, by today's program.
hooks_reach() (
    cd "$1" && export PATH=$2 HOME=$prefix/home
    seq 10 >>file && git add file
    if git -c user.name=Tester -c user.email=tester@example.com commit -qm Change 2>"$work/said"; then return 1; fi
    grep -qF 'refused[not-announced]' "$work/said"
)

install_with() {
    prefix=$work/$1
    mkdir -p "$prefix/home"
    PATH=$work/installers:$work/system "by_$1" "$old" 0.0.1
    git init -q -b main "$prefix/early" && git -C "$prefix/early" -c user.name=Tester -c user.email=tester@example.com \
        commit -q --allow-empty -m Begin
    HOME=$prefix/home PATH=$prefix/bin:$work/system majordomus -C "$prefix/early" init >/dev/null

    PATH=$work/installers:$work/system "by_$1" "$new" "$version"
    [ "$(sha256sum <"$(sed -n "s/^program='*\([^']*\).*/\1/p" "$prefix/early/.git/hooks/pre-commit")")" = "$program" ] ||
        fail "$1: the hooks do not name today's program itself"
    hooks_reach "$prefix/early" "$prefix/bin:$work/system" || fail "$1: after the upgrade: $(cat "$work/said")"
    hooks_reach "$prefix/early" "$work/system" || fail "$1: after the upgrade, on a short PATH: $(cat "$work/said")"
    printf '%s: ' "$1"
    PATH=$prefix/bin:$work/system sh "$top/tests/interop/install/main-job.sh" "$prefix/team"
}

# npm's command finds its own platform's program among several, and says so if there is none.
choosing() {
    local modules=$work/npm_project/node_modules code=0
    for other in linux-arm64 darwin-arm64; do install -D /bin/false "$modules/majordomus-$other/bin/majordomus"; done
    [ "$("$modules/.bin/majordomus" --version)" = "majordomus $version" ] || fail "npm: chose another platform's program"
    rm -r "$modules"/majordomus-*
    "$modules/.bin/majordomus" --version 2>"$work/said" || code=$?
    [ $code = 127 ] || fail "npm: exit code $code with no program"
    grep -q 'is not installed' "$work/said"
}

[ $# -gt 0 ] || set -- archive uv pipx pip npm_files npm_global npm_project
for installer in "$@"; do install_with "$installer"; done
[ ! -d "$work/npm_project" ] || choosing
