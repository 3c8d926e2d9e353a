#!/usr/bin/env bash
# Installed outside the checkout, from a wheel and from a git URL, upgrader finds its rules and
# templates and does the main job.
set -euo pipefail
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python -m pip wheel --quiet --no-index --no-deps --no-build-isolation --wheel-dir "$scratch" .
cp -r examples "$scratch/examples"
cd "$scratch"
python -m venv venv
venv/bin/pip install --quiet --no-deps --require-hashes --only-binary :all: \
  -r "$checkout/requirements/runtime.txt"

for source in ./upgrader-*.whl "git+file://$checkout"; do
  venv/bin/pip install --quiet --force-reinstall --no-index --no-deps --no-build-isolation "$source"
  venv/bin/pip check
  venv/bin/python -c 'import upgrader; assert "site-packages" in upgrader.__file__'
  venv/bin/upgrader plan checkout-v4 -C examples/gpu-project --offline > plan.log
  venv/bin/python examples/demo.py > demo.log
  grep --quiet 'upgrader/backport-' demo.log
  echo "works when installed from $source"
done

# The README's first command, in a fresh clone, with a Python that has nothing installed.
git clone --quiet "$checkout" clone
python -m venv --without-pip empty
env -u UPGRADER_VENV -u PYTHONPATH empty/bin/python clone/examples/demo.py > demo.log
grep --quiet 'upgrader/backport-' demo.log
echo "the demo works in a fresh clone"
