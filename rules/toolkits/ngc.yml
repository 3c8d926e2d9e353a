toolkit: ngc
title: NGC container
versions: ">=17,<100"
least-numbers: 2
spellings:
  - {text: "nvcr.io/nvidia/(pytorch|tensorflow|tensorrt|tritonserver|jax):{major}.{minor}", kind: image}
  # Any other monthly container is known by the shape of its tag.
  - {text: "nvcr.io/nvidia/*:{major}.{minor}-py3", kind: image}
examples:
  - {text: "FROM nvcr.io/nvidia/pytorch:24.03-py3", finds: 24.03, file: Dockerfile}
  - {text: "FROM nvcr.io/nvidia/dgl:24.07-py3", finds: 24.07, file: Dockerfile}
  - {text: "FROM nvcr.io/nvidia/nvhpc:24.5-devel-cuda_multi-ubuntu22.04", finds: [], file: Dockerfile}
  - {text: "FROM nvcr.io/nvidia/cuda:12.4.1-devel-ubuntu22.04", finds: [], file: Dockerfile}
