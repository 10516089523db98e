#!/usr/bin/env bash
# Runs the real Claude Code, Codex, Gemini CLI and Copilot CLI against a scripted model. Arguments go to node's test runner.
set -euo pipefail

claude=2.1.358 codex=0.177.3 gemini=0.72.0 copilot=1.0.102
packages="$TOOLS/agents-$claude-$codex-$gemini-$copilot"
if [ ! -e "$packages/ready" ]; then
    mkdir -p "$packages"
    npm install --silent --no-package-lock --ignore-scripts --prefix "$packages" \
        "@anthropic-ai/claude-code@$claude" "@openai/codex@$codex" "@google/gemini-cli@$gemini" "@github/copilot@$copilot"
    # It puts the binary for this platform in place.
    env -i "$(command -v node)" "$packages/node_modules/@anthropic-ai/claude-code/install.cjs"
    touch "$packages/ready"
fi
# Claude Code's sandbox needs the first two.
if ! { command -v bwrap && command -v socat && command -v ip; } >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -qq -y bubblewrap socat iproute2 >/dev/null
fi

# Not under /tmp, which Codex's sandbox leaves writable.
scratch=$(mktemp -d /var/tmp/agents.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/bin" "$scratch/empty"
cp "$MAJORDOMUS" "$scratch/bin/majordomus"
ln -s "$(command -v node)" "$(command -v git)" "$scratch/bin"

# The clients get no variable, no network but loopback, and none of this machine's settings. No process outlives the run.
# shellcheck disable=SC2016
env -i PATH="$scratch/bin:/usr/bin:/bin:/usr/sbin:/sbin" SCRATCH="$scratch" CLIENTS="$packages/node_modules/.bin" \
    unshare --net --mount --pid --fork --kill-child --mount-proc bash -ec '
        ip link set lo up
        for settings in /etc/claude-code /etc/codex /etc/gemini-cli /etc/github-copilot; do
            [ ! -d $settings ] || mount --bind "$SCRATCH/empty" $settings
        done
        node --test-reporter=spec "$@" tests/interop/agents/scenarios.mjs
        exit' bash "$@"
