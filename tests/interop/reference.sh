#!/usr/bin/env bash
# Has a JSON Schema validator and bash read what `schema` and `completions` print.
set -euo pipefail

packages=$(tests/interop/support/tools.sh ajv)

# shellcheck source=tests/interop/cockpit/sandbox.sh
. tests/interop/cockpit/sandbox.sh
node tests/interop/reference/schemas.mjs "$packages" "$ROOT/shop"

# shellcheck source=/dev/null
. <(majordomus completions bash)
export COMP_WORDS=(majordomus site --with) COMP_CWORD=2
COMPREPLY=()
_majordomus majordomus --with site
[ "${COMPREPLY[*]}" = --with-board ]
