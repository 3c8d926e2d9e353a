#!/usr/bin/env bash
# Test the registry client against the reference registry, on loopback.
set -euo pipefail
folder=${CI_TOOLS:-$PWD/.ci/cache}/docker-registry
TEST_REGISTRY=$(command -v docker-registry || echo "$folder/usr/bin/docker-registry")

if [ ! -x "$TEST_REGISTRY" ]; then
  if ! command -v apt-get >/dev/null; then
    echo "skipped: docker-registry is not installed, and there is no apt-get to fetch it"
    exit
  fi
  # Unpacked, not installed: that needs no root, and starts no service on every interface.
  mkdir -p "$folder/lists/partial"
  apt=(apt-get -qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder")
  (cd "$folder" && "${apt[@]}" update && "${apt[@]}" download docker-registry)
  dpkg --extract "$folder"/docker-registry_*.deb "$folder"
fi
export TEST_REGISTRY
pytest -q tests/live/test_real_registry.py
