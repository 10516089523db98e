#!/usr/bin/env bash
# Builds release 0.1.0 from this repository's history, unless $TOOLS has it, and prints the program's path.
set -euo pipefail
cd "$(dirname "$0")/../.."

commit=2a238b11fa2e7401005763b6d9efecd81daf402f
program=${TOOLS:?}/released-$commit/majordomus
if [ ! -x "$program" ]; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    git archive "$commit" | tar -xm -C "$work"
    # It shares the dependencies in target/, and nothing else. cargo tells two copies of one package apart only by
    # their profiles, so without `strip` it would take either one's output for the other's.
    CARGO_BUILD_BUILD_DIR=$PWD/target CARGO_INCREMENTAL=0 cargo build --quiet --locked --manifest-path "$work/Cargo.toml" \
        --target-dir "$work/target" --config 'profile.dev.package.majordomus.strip="symbols"'
    install -D "$work/target/debug/majordomus" "$program.draft" && mv "$program.draft" "$program"
fi
echo "$program"
