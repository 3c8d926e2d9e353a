toolkit: runner-macos
title: macOS runner
versions: ">=10,<40"
aliases: [macos, mac]
series: 1
files: [".github/*", "*azure*", "*pipeline*"]
variants: [intel, large, xlarge]
spellings:
  - {text: "macos-{version}{variant}", kind: runner}
examples:
  - {text: "runs-on: macOS-13", finds: 13, file: .github/workflows/ci.yml}
  - {text: "run: tar xf python-macos-11.tar", finds: [], file: .github/workflows/ci.yml}
