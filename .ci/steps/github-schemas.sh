#!/usr/bin/env bash
# Validate the loopback GitHub's traffic, both ways, against GitHub's own schemas.
# If the tests have run with LOOPBACK_TRAFFIC set to a folder, that record is used.
set -euo pipefail
openapi=24.0.0
graphql=16.0.0
folder=${CI_TOOLS:-$PWD/.ci/cache}/github-schemas-$openapi-$graphql

if [ ! -f "$folder/schema.graphql" ]; then
  npm=$(.ci/tool npm nodejs)
  mkdir -p "$folder"
  (
    cd "$folder"
    PATH=$(dirname "$npm"):$PATH npm pack --silent \
      "@octokit/openapi@$openapi" "@octokit/graphql-schema@$graphql" >/dev/null
    tar -xzf octokit-openapi-*.tgz --strip-components=2 package/generated/api.github.com.json
    tar -xzf octokit-graphql-schema-*.tgz --strip-components=1 package/schema.graphql
    rm ./*.tgz
  )
fi
if [ -z "${LOOPBACK_TRAFFIC:-}" ]; then
  LOOPBACK_TRAFFIC=$(mktemp -d)
  export LOOPBACK_TRAFFIC
  trap 'rm -r "$LOOPBACK_TRAFFIC"' EXIT
  pytest -q --numprocesses=auto
fi
python -m tests.github.validate \
  "$folder/api.github.com.json" "$folder/schema.graphql" "$LOOPBACK_TRAFFIC"
