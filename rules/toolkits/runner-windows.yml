toolkit: runner-windows
title: Windows runner
versions: ">=2016,<2040"
aliases: [windows]
series: 1
files: [".github/*", "*azure*", "*pipeline*"]
variants: [vs2026]
spellings:
  - {text: "windows-{version}{variant}", kind: runner}
examples:
  - {text: "runs-on: windows-2022", finds: 2022, file: .github/workflows/ci.yml}
  - {text: "run: unzip tools/windows-2019.zip", finds: [], file: .github/workflows/ci.yml}
