toolkit: tensorrt
title: TensorRT
versions: ">=3,<20"
aliases: [trt]
names: [tensorrt, trt, nvinfer, libnvinfer]
built-for: cuda
one-per-build: true
spellings:
  - {text: "(libnvinfer|libnvonnxparsers|libnvparsers)*(=|_){dotted}", kind: package version}
  - {text: "(libnvinfer|libnvonnxparsers|libnvparsers)*-{dotted}-1", kind: package version}
  - {text: "libnvparsers{major}", kind: package, until: 8}
  - {text: "(libnvinfer|libnvinfer-*|libnvonnxparsers){major}", kind: package}
  - {text: "tensorrt/(|secure/){major}.{minor}.{patch}/", kind: download}
  - {text: "tensorrt-{dotted}.*.cudnn", kind: archive, until: 8.5}
  - {text: "tensorrt-(|enterprise-){dotted}", kind: archive}
  - {text: "tensorrt(|-cu*|_cu*|-libs|_libs|-bindings|_bindings)(==|~=|>=|<=|<|>){dotted}", kind: wheel}
  - "(libnvinfer|libnvinfer_plugin|libnvonnxparser).so.{version}"
ignore:
  - "(torch|onnx)(-|_)(tensorrt|trt)(|-|_|==|>=){version}"
  - "(torch|onnx)(-|_|2|)(tensorrt|trt)"
examples:
  - {text: "apt install libnvinfer8=8.6.1.6-1+cuda12.0", finds: [8, 8.6.1.6]}
  - {text: "ENV TRT_VERSION 8.4.2.4", finds: 8.4.2.4, file: Dockerfile}
  - {text: "tar xf TensorRT-10.6.0.26.Linux.x86_64-gnu.cuda-12.6.tar.gz", finds: 10.6.0.26}
  - {text: "FROM nvcr.io/nvidia/tensorrt:23.10-py3", finds: [], file: Dockerfile}
  - {text: "CUDNN_VERSION=8.6.0 TENSORRT_RTX_VERSION=8.6 pip install torch-tensorrt==3.1", finds: []}
