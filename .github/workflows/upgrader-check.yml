name: upgrader check

on:
  pull_request:

permissions: {}

concurrency:
  group: upgrader-check-${{ github.event.pull_request.number }}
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
