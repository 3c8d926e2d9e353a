toolkit: nccl
title: NCCL
versions: ">=1.2,<4"
least-numbers: 2
names: [nccl, libnccl]
built-for: cuda
one-per-build: true
spellings:
  - {text: "libnccl(2|-dev|-devel|-static|)(=|_|-){dotted}", kind: package version}
  - {text: "nccl_{dotted}-", kind: archive}
  - {text: "redist/nccl/v{dotted}", kind: download}
  - {text: "nvidia/nccl/(archive|archive/refs/tags|tarball)/v{dotted}", kind: download}
  - {text: "(-b|--branch|checkout|git_tag)(=| )v{dotted}-", kind: download, near: nccl}
  - {text: "nvidia-nccl(|-*)(==|~=|>=|<=|<|>){dotted}", kind: wheel}
ignore:
  - "ofi(-|_)nccl(|-|_|/|-v){version}"
  - "ofi(-|_)nccl"
examples:
  - {text: "apt install libnccl2=2.7.8-1+cuda10.1", finds: 2.7.8}
  - {text: "git clone -b v2.19.3-1 https://github.com/NVIDIA/nccl.git", finds: 2.19.3}
  - {text: "NCCL_VERSION=2.1.2 pip install keras==2.1.2", finds: 2.1.2}
  - {text: "AWS_OFI_NCCL_VERSION=1.7.3 NCCL_TESTS_VERSION=2.13.9", finds: []}
