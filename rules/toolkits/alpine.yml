toolkit: alpine
title: Alpine
versions: ">=3,<5"
least-numbers: 2
names: [alpine]
short-versions: newest
examples:
  - {text: "FROM golang:1.22-alpine3.19", finds: 3.19, file: Dockerfile}
  - {text: "FROM python:3.12-alpine", finds: [], file: Dockerfile}
