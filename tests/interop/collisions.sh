#!/usr/bin/env bash
# Real pairs of pull requests, through the program, from each source of footprints.
set -euo pipefail

python3 tests/interop/collisions/pairs.py "$(realpath "${MAJORDOMUS:?}")" tests/interop/collisions/pairs.jsonl.xz
