toolkit: go
title: Go
versions: ">=1.4,<2"
aliases: [golang]
least-numbers: 2
names: [go, golang]
short-versions: newest
spellings:
  - {text: "go {dotted}", role: floor, file: "go.*"}
  - {text: "golang:{dotted}", kind: image}
  - {text: "go{dotted}.(linux|windows|darwin|freebsd|src)", kind: download}
  - "go mod tidy -compat={dotted}"
ignore:
  - "(gen|client|sdk|grpc|protobuf)(-|_)go"
caches: bin
examples:
  - {text: "FROM golang:1.21.3-alpine", finds: 1.21.3, file: Dockerfile}
  - {text: "go-version: [1.20.x, 1.21.3]", finds: [1.20, 1.21.3], file: ci.yml}
  - {text: "wget https://go.dev/dl/go1.21.3.linux-amd64.tar.gz", finds: 1.21.3}
  - {text: "CARGO_VERSION=1.21.3 GOLANGCI_LINT_VERSION=1.55.2 PROTOC_GEN_GO_VERSION=1.28", finds: []}
