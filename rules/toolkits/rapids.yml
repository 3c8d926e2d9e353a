toolkit: rapids
title: RAPIDS
versions: ">=21,<40"
least-numbers: 2
names: [rapids]
qualifiers: [cmake, dask]
spellings:
  - {text: "rapidsai/*:{dotted}", kind: image}
  - {text: "branch-{dotted}", near: rapidsai}
examples:
  - {text: "FROM rapidsai/base:25.02-cuda12.8-py3.12", finds: "25.02", file: Dockerfile}
  - {text: "RAPIDS_VERSION=24.10", finds: "24.10"}
  - {text: "pip install rapids-build-backend==0.3.2", finds: []}
