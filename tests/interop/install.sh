#!/usr/bin/env bash
# Installs from the crate and from a git URL, removes the sources, and runs the main job with each binary.
set -euo pipefail

top=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The question is whether the sources are complete, so the dependencies that the tests built are reused.
export CARGO_TARGET_DIR=$top/target
source=$work/majordomus-install-check
git clone -q "$top" "$source"
(cd "$source" && cargo package --quiet --locked --no-verify)
mkdir "$work/unpacked"
tar -xzf "$CARGO_TARGET_DIR"/package/majordomus-*.crate -C "$work/unpacked" --strip-components 1
cargo install --quiet --debug --locked --path "$work/unpacked" --root "$work/from-package"
cargo install --quiet --debug --locked --git "file://$source" --root "$work/from-git" majordomus
# cargo keeps a checkout of its own, which must be gone too.
rm -rf "$source" "$work/unpacked" "${CARGO_HOME:-$HOME/.cargo}"/git/{checkouts,db}/majordomus-install-check-*

for from in package git; do
    printf 'from %s: ' "$from"
    PATH=$work/from-$from/bin:$PATH sh tests/interop/install/main-job.sh "$work/team-$from"
done
