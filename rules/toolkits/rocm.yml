toolkit: rocm
title: ROCm
versions: ">=2,<15"
aliases: [rocmcc, hip]
maybe-names: [hip]
names: [rocm, rocmcc]
short-versions: zero
folder: /opt/rocm-
one-per-build: true
spellings:
  - {text: "rocm/(dev-*|rocm-terminal):{dotted}", kind: image}
  - {text: "amdgpu-install(_|-)*.{packed}-", kind: installer}
  - {text: "amdgpu-install/{dotted}", kind: download}
  - {text: "rocm/(apt|yum|zyp|centos8|rhel*|el*)/{dotted}", kind: download}
  - {text: "radeon.com/graphics/{dotted}", kind: download}
  - {text: "radeon.com/amdgpu/{dotted}", kind: driver repository}
  - {text: "(whl|libtorch)/(|nightly/|test/)rocm{dotted}", kind: wheel index}
  - {text: "(+|%2b)rocm{dotted}", kind: download, near: radeon.com}
  - {text: "(+|%2b)rocm{dotted}", kind: wheel index}
  - {text: "rocm-rel-{dotted}", kind: download}
  - {text: "/opt/rocm-{major}.{minor}.{patch}", kind: folder}
  - "amd(\\|\\\\|/)rocm(\\|\\\\|/){major}.{minor}"
  - {text: "/rocm:{dotted}", kind: tag}
  - "(hip|rocmcc|hsa-rocr-dev|llvm-amdgpu)(@|@=|_){major}.{minor}.{patch}"
  - "(hip|rocmcc|hsa-rocr-dev|llvm-amdgpu)(@|@=|_|-){dotted}"
ignore:
  - "(triton|tensorflow|cupy|jax|onnxruntime)(-|_)rocm"
examples:
  - {text: "FROM rocm/dev-ubuntu-22.04:6.1-complete", finds: 6.1, file: Dockerfile}
  - {text: "apt install ./amdgpu-install_6.1.60103-1_all.deb", finds: 6.1.3}
  - {text: "module load rocm/6.2.4", finds: 6.2.4}
  - {text: "ARG ROCMVERSION=7.2", finds: 7.2, file: Dockerfile}
  - {text: "spack install raja %rocmcc@=5.7.1 ^hip@5.7.1", finds: [5.7.1, 5.7.1]}
  - {text: "docker run acme/rocm:5.6.1", finds: 5.6.1}
  - {text: "pip install tensorflow-rocm==2.13.0 pytorch_triton_rocm-2.1.0.whl", finds: []}
