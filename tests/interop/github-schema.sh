#!/usr/bin/env bash
# Validates every GraphQL query against the schema that GitHub publishes.
set -euo pipefail

packages=$(tests/interop/support/tools.sh github_schema)
node tests/interop/github/schema.mjs "$packages" src/host/forge/github/queries/*.graphql
