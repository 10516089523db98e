#!/usr/bin/env bash
# Drives the MCP server with the official TypeScript client.
set -euo pipefail

packages=$(tests/interop/support/tools.sh mcp_node)
# shellcheck source=/dev/null
. tests/interop/mcp/team.sh
with_team node "$PWD/tests/interop/mcp/client.mjs" "$packages"
