#!/usr/bin/env bash
# Validates every GraphQL query against the schema that GitHub publishes.
set -euo pipefail

version=16.0.0
packages="$TOOLS/graphql-schema-$version"
if [ ! -f "$packages/node_modules/@octokit/graphql-schema/schema.json" ]; then
    mkdir -p "$packages"
    npm install --silent --no-package-lock --ignore-scripts --prefix "$packages" "@octokit/graphql-schema@$version"
fi
node tests/interop/github/schema.mjs "$packages" src/host/forge/github/queries/*.graphql
