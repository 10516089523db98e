#!/usr/bin/env bash
# Runs the real Claude Code, Codex, Gemini CLI and Copilot CLI against a scripted model. Arguments go to node's test runner.
set -euo pipefail

packages=$(tests/interop/support/tools.sh agents)
tests/interop/support/tools.sh sandbox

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
