toolkit: cudnn
title: cuDNN
versions: ">=4,<15"
names: [cudnn, libcudnn]
built-for: cuda
one-per-build: true
spellings:
  - {text: "libcudnn*(=|_){dotted}", kind: package version}
  - {text: "libcudnn*-{dotted}-1", kind: package version}
  - {text: "libcudnn{major}", kind: package}
  - {text: "cudnn-*-(|v){dotted}(_cuda|.tgz|.zip)", kind: archive}
  - {text: "cudnn-*-v{dotted}", kind: archive}
  - {text: "redist/cudnn/v{major}.{minor}.{patch}", kind: download}
  - {text: "cudnn-local-repo-*-{dotted}", kind: download}
  - {text: "nvidia-cudnn(|-*)(==|~=|>=|<=|<|>){dotted}", kind: wheel}
  - {text: "libcudnn_*(_infer|_train).so.{version}", until: 8}
  - "libcudnn_*.so.{version}"
  - "(libcudnn.so.|cudnn64_){version}"
ignore:
  - "cudnn-{major}.{minor}-(linux|windows|osx)"
  - "cudnn(-|_)frontend"
  - "cudnn64"
examples:
  - {text: "apt install libcudnn8=8.9.6.50-1+cuda12.2", finds: [8, 8.9.6.50]}
  - {text: "FROM nvidia/cuda:10.2-cudnn7-devel", finds: 7, file: Dockerfile}
  - {text: "tar xf cudnn-10.1-linux-x64-v7.6.5.32.tgz", finds: 7.6.5.32}
  - {text: "tar xf cudnn-linux-x86_64-8.8.1.3_cuda12-archive.tar.xz", finds: 8.8.1.3}
  - {text: "ENV CUDNN_VERSION 7.6.5.32", finds: 7.6.5.32, file: Dockerfile}
  - {text: "TRT_VERSION=8.6.1 USE_CUDNN=1 CUDNN_FRONTEND_VERSION=7.1", finds: []}
