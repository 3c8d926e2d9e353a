#!/usr/bin/env bash
# With ACTIONLINT set, these tests also fail if an edited workflow draws a new complaint.
set -euo pipefail

ACTIONLINT=$(.ci/tool actionlint)
export ACTIONLINT
pytest --quiet tests/actions
