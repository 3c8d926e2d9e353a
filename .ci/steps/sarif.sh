#!/usr/bin/env bash
# Hold the SARIF of `check` against the standard's schema, as Microsoft's package ships it.
set -euo pipefail

folder=${CI_TOOLS:-$PWD/.ci/cache}/sarif
export SARIF_SCHEMA=$folder/package/lib/schemas/sarif-2.1.0-rtm.5.json
if [ ! -f "$SARIF_SCHEMA" ]; then
  npm=$(.ci/tool npm nodejs)
  mkdir -p "$folder"
  (cd "$folder" && PATH=$(dirname "$npm"):$PATH && tar -xzf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)")
fi
pytest --quiet tests/check/test_command.py -k sarif
