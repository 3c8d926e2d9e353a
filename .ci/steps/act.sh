#!/usr/bin/env bash
# Run the workflows that `init` writes with act: no container engine, and nothing but loopback.
set -euo pipefail
ACT=$(.ci/tool act)
wheels=${CI_TOOLS:-$PWD/.ci/cache}/action-wheels
python -m pip download --quiet --no-deps --require-hashes --only-binary :all: --dest "$wheels" \
  -r requirements/runtime.txt
export ACT PIP_NO_INDEX=1 PIP_FIND_LINKS=$wheels

# Whatever its options, act opens a socket towards 8.8.8.8 to learn this machine's address.
if ! unshare --map-root-user --net true 2>/dev/null; then
  echo "skipped: this machine cannot give act a network namespace of its own"
  exit
fi
unshare --map-root-user --net sh -c 'ip link set lo up && exec pytest --quiet tests/setup/test_act.py'
