#!/usr/bin/env bash
# Drives the MCP server with the official Python client, with and without the handshake.
set -euo pipefail

packages=$(tests/interop/support/tools.sh mcp_python)
# shellcheck source=/dev/null
. tests/interop/mcp/team.sh
with_team "$packages/bin/python" "$PWD/tests/interop/mcp/client.py" auto 2026-07-28
with_team "$packages/bin/python" "$PWD/tests/interop/mcp/client.py" legacy 2025-11-25
