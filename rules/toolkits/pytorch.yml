toolkit: pytorch
title: PyTorch
versions: ">=0.4,<5"
aliases: [pt, torch]
least-numbers: 2
names: [pytorch, torch, libtorch]
maybe-names: [pt, pyt]
qualifiers: [cuda, rocm, abi, deps]
spellings:
  - {text: "pytorch/pytorch:{dotted}", kind: image}
examples:
  - {text: "pip install torch==2.4.1+cu121 pytorch-lightning==2.4.1", finds: 2.4.1}
  - {text: "FROM pytorch/pytorch:2.4.1-cuda12.1-cudnn9-devel", finds: 2.4.1, file: Dockerfile}
  - {text: "TORCH_CUDA_ARCH_LIST=3.7 pip install torch-scatter==2.1.2", finds: []}
