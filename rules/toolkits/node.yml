toolkit: node
title: Node.js
versions: ">=6,<50"
names: [node, nodejs, nvmrc]
short-versions: newest
spellings:
  - {text: "node:{version}", kind: image}
  - {text: "nodejs.org/dist/v{dotted}", kind: download}
  - {text: "node-v{dotted}", kind: download}
  - "nodesource.com/(setup|node)_{major}.x"
  - "nvm (install|use) (|v){version}"
  - "(node@|nodejs |node.js ){version}"
ignore:
  - "(setup-|types/)node(@|@v){version}"
  - "(per|num|n|master|worker|numa)(-|_)node"
examples:
  - {text: "FROM node:18-alpine", finds: 18, file: Dockerfile}
  - {text: "node-version: 20.x", finds: 20, file: ci.yml}
  - {text: "v20.11.0", finds: 20.11.0, file: .nvmrc}
  - {text: "torchrun --nproc_per_node=8 --nodes 16 --node_rank=10", finds: []}
