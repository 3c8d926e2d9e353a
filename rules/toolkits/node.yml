toolkit: node
title: Node.js
versions: ">=6,<50"
aliases: [nodejs]
series: 1
names: [node, nodejs, nvmrc]
codenames:
  {6: boron, 8: carbon, 10: dubnium, 12: erbium, 14: fermium, 16: gallium, 18: hydrogen, 20: iron, 22: jod, 24: krypton}
short-versions: newest
spellings:
  - {text: "node:{version}", kind: image}
  - {text: "nodejs.org/dist/v{dotted}", kind: download}
  - {text: "node-v{dotted}", kind: download}
  - "nodesource.com/(setup|node)_{major}.x"
  - "nvm (install|use) (|v){version}"
  - "(node:|lts/){codename}"
ignore:
  - "(setup-|types/)node(@|@v){version}"
caches: node_modules
examples:
  - {text: "FROM node:18-alpine", finds: 18, file: Dockerfile}
  - {text: "node-version: 20.x", finds: 20, file: ci.yml}
  - {text: "v20.11.0", finds: 20.11.0, file: .nvmrc}
  - {text: "torchrun --nproc_per_node=8 --nodes 16 --node_rank=10", finds: []}
