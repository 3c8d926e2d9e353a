name: upgrader check

on:
  pull_request:
  merge_group: # or a merge queue that requires this check would wait for ever

permissions: {}

concurrency:
  group: upgrader-check-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: upgrader check
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] $/ would be the pull request's version
