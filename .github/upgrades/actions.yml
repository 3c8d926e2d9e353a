# yaml-language-server: $schema=../../schemas/rule.json
title: Upgrade the actions that we use
upgrade:
  actions/checkout: latest
  actions/setup-python: latest
  actions/upload-artifact: latest
  actions/download-artifact: latest
paths: [/action.yml, /.github/workflows/]
