toolkit: ngc
title: NGC container
versions: ">=17,<100"
least-numbers: 2
spellings:
  - {text: "nvcr.io/nvidia/(pytorch|tensorflow|tensorrt|tritonserver|jax|mxnet):{major}.{minor}", kind: image}
examples:
  - {text: "FROM nvcr.io/nvidia/pytorch:24.03-py3", finds: 24.03, file: Dockerfile}
  - {text: "FROM nvcr.io/nvidia/cuda:12.4.1-devel-ubuntu22.04", finds: [], file: Dockerfile}
