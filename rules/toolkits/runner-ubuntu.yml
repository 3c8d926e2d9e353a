toolkit: runner-ubuntu
title: Ubuntu runner
versions: ">=16,<40"
files: [".github/*", "*azure*", "*pipeline*"]
variants: [arm]
spellings:
  - {text: "ubuntu-{version}{variant}", kind: runner}
examples:
  - {text: "runs-on: ubuntu-22.04-arm", finds: 22.04-arm, file: .github/workflows/ci.yml}
  - {text: "container: rocm/dev-ubuntu-22.04:6.1", finds: [], file: .github/workflows/ci.yml}
  - {text: "os: ubuntu-22.04", finds: [], file: .readthedocs.yml}
