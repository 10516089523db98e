#!/usr/bin/env bash
# Installs the programs that the checks run against, under $TOOLS.
#
#   tools.sh NAME    installs that tool unless it is there, and prints its folder
#   tools.sh         installs every tool, so that this can happen while something else is built
#
# Several callers may ask for one tool at once. The first installs it, and the others wait.
set -euo pipefail
shopt -s inherit_errexit

# Each of these installs into the current folder, which is empty.

from_npm() { npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts --prefix . "$@"; }

from_conda() { micromamba create -q -y -p "$PWD/conda" -c conda-forge "$@"; }

# One pip serves every environment.
from_pypi() {
    local pip
    pip=$(tool pip)
    python3 -m venv --without-pip .
    "$pip/bin/pip" -q --disable-pip-version-check --python bin/python install "$@"
}

apt_get() {
    local sudo=()
    [ "$(id -u)" = 0 ] || sudo=(sudo -n)
    flock "$TOOLS/apt.lock" "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

install_pip() { python3 -m venv .; }

install_agents() {
    from_npm @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 @github/copilot@1.0.102
    # It puts the binary for this platform in place.
    env -i "$(command -v node)" node_modules/@anthropic-ai/claude-code/install.cjs
}

install_ajv() { from_npm ajv@8.17.1 smol-toml@1.4.2; }

install_backlog() { from_npm backlog.md@1.52.0; }

# Playwright drives only a Firefox of its own making, so Puppeteer drives Debian's.
install_browser_drivers() { from_npm playwright-core@1.64.1 puppeteer-core@24.25.0; }

install_busybox() {
    apt_get update
    apt-get download -qq busybox-static 2>/dev/null
    dpkg-deb -x busybox-static_*.deb .
}

# A git that has configured hooks and needs no more than glibc 2.17, and that glibc.
install_git() { from_conda git=2.56.0 sysroot_linux-64=2.17; }

# Its one dependency is git, which is here already.
install_gitea() { from_conda --no-deps gitea=1.25.5; }

install_github_schema() { from_npm @octokit/graphql-schema@16.0.0; }

install_hook_managers() {
    from_pypi pre-commit==4.7.0 prek==0.6.1 lefthook==2.2.2
    from_npm husky@9.1.7 husky-8@npm:husky@8.0.3 husky-4@npm:husky@4.3.8
}

install_installers() { from_pypi uv==0.13.15 pipx==1.21.8 wheel==0.45.1; }

install_mcp_node() { from_npm @modelcontextprotocol/sdk@1.32.3; }

install_mcp_python() { from_pypi mcp==2.4.1; }

install_migrations() { from_pypi django==5.2.20 alembic==1.20.1; }

# tool NAME: the folder's name includes a checksum of the recipe, so a change of version installs the tool again.
tool() (
    recipe=$(declare -f "install_$1") || { echo "there is no tool $1" >&2 && exit 2; }
    folder=$TOOLS/$1-$(cksum <<<"$recipe" | cut -d' ' -f1)
    exec {lock}>"$folder.lock"
    flock "$lock"
    if [ ! -e "$folder/ready" ]; then
        rm -rf "$folder" && mkdir "$folder" && cd "$folder"
        "install_$1" >&2
        touch ready
    fi
    echo "$folder"
)

# from_debian PACKAGE...: these go into the system, so they have no folder.
from_debian() {
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" != $# ] || return 0
    apt_get update
    apt_get install -y --no-install-recommends "$@" >/dev/null
}

provide() {
    case $1 in
    browsers) from_debian chromium firefox-esr fonts-liberation ;;
    sandbox) from_debian bubblewrap socat iproute2 ;;
    *) tool "$1" ;;
    esac
}

mkdir -p "${TOOLS:?}"
if [ $# -gt 0 ]; then
    provide "$1"
else
    for name in sandbox browsers $(compgen -A function install_); do provide "${name#install_}" >/dev/null; done
fi
