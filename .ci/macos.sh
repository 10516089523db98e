#!/usr/bin/env bash
# Type-checks the program for macOS. Nothing is linked or run, and the C of libgit2, zlib and ring is not compiled.
set -euo pipefail
cd "$(dirname "$0")/.."

target=aarch64-apple-darwin
# A standard library serves only its own compiler, so both come from conda-forge.
version=1.96.0
rust=${TOOLS:?}/rust-$version-$target
if [ ! -e "$rust/ready" ]; then
    micromamba create -q -y --no-deps -p "$rust" -c conda-forge \
        "rust=$version" "rust-std-x86_64-unknown-linux-gnu=$version" "rust-std-$target=$version" >/dev/null
    touch "$rust/ready"
fi

# cargo skips the build script of a native library that its configuration describes.
skipped=()
for library in $(cargo metadata --locked --format-version 1 --filter-platform "$target" | jq -r '.packages[].links // empty'); do
    skipped+=(--config "target.$target.$library.rustc-link-lib=[]")
done
RUSTC=$rust/bin/rustc cargo rustc --quiet --locked --lib --profile check --target "$target" --target-dir target/macos \
    "${skipped[@]}" -- -D warnings
echo "type-checked for $target"
