#!/usr/bin/env bash
# Lint the Action, our workflows and the ones that `init` writes.
set -euo pipefail
zizmor=${CI_TOOLS:-$PWD/.ci/cache}/zizmor-1.34.0
[ -x "$zizmor/bin/zizmor" ] ||
  python -m pip install --quiet --no-deps --only-binary :all: --target "$zizmor" zizmor==1.34.0

shellcheck=$(.ci/tool shellcheck) # actionlint hands it the scripts
actionlint=$(.ci/tool actionlint)
PATH=$PATH:$(dirname "$shellcheck") ACTIONLINT=$actionlint ZIZMOR=$zizmor/bin/zizmor \
  pytest --quiet tests/setup/test_init.py -k linters
