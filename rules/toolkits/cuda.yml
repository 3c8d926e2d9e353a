toolkit: cuda
title: CUDA
versions: ">=6,<20"
aliases: [cudatoolkit, ctk, nvcc]
names: [cuda, cudatoolkit, cu, ctk, nvcc]
qualifiers: [compiler, runtime, rt]
related: [cudart, nvrtc, nvtx, cupti, nvprof, cccl, cublas, cufft, cusparse, cusolver, nvjitlink]
folder: /usr/local/cuda-
one-per-build: true
spellings:
  - {text: "nvidia/cuda(|-arm64|-ppc64le):{version}", kind: image}
  - {text: "/cuda/{dotted}/(local_installers|network_installers|prod)", kind: download}
  - {text: "cuda_{dotted}_*(linux|win)", kind: installer}
  - {text: "redistrib_{dotted}.json", kind: download, near: /cuda/}
  - {text: "label/cuda-{dotted}", kind: download}
  - {text: "cuda-repo-*-{major}-{minor}-local", kind: local repository}
  - {text: "(+|%2b|-1.)cuda{major}.{minor}", kind: build}
  - {text: "_cuda{version}-archive", kind: build}
  - {text: "cudnn-{major}.{minor}-(linux|windows)", kind: build}
  - {text: "(gnu|win10|x86_64|windows).cuda-{major}.{minor}", kind: build}
  - {text: "whl/(|nightly/|test/)cu{compact}", kind: wheel index}
  - {text: "libtorch/(|nightly/|test/)cu{compact}", kind: wheel index}
  - {text: "(+|%2b)cu{compact}", kind: wheel index}
  - {text: "pytorch/pytorch:*-cuda{major}.{minor}", kind: torch image}
  - {text: "cupy-cuda{compact}", kind: cupy}
  - {text: "jax([|-|_)cuda{major}", kind: jax}
  - {text: "pytorch-cuda(=|==){major}.{minor}", kind: pytorch-cuda}
  - {text: "(cuda|cuda-*|libcu*|libnpp*|libnv*)-{major}-{minor}", kind: package}
  - text: "cuda-(nvcc|nvtx|cupti|cudart|nvrtc|nvml|cccl|libraries|compiler|tools|command-line-tools|minimal-build|profiler-api|cuobjdump)(|-dev|-static)(=|==| ==| =){dotted}"
    kind: component
  - {text: "cuda-(nvcc|nvtx|cupti|cudart|nvrtc|libraries|compat)(|-dev|-devel)-{major}-", kind: package}
  - {text: "cudatoolkit(=|==){dotted}", until: 11.8}
  - {text: "cuda(|gl):{dotted}", kind: tag}
  - "/usr/local/cuda-{major}.{minor}"
  - "cuda(|_sdk)(\\|\\\\|/)v{major}.{minor}"
  - "cuda_path_v{major}_{minor}"
  - "(nvcc|cudart|cublas|cufft|cupti|curand|cusolver|cusparse|npp|nvrtc|nvtx|thrust|cuobjdump|nvprune|nvprof|nvml|nvjitlink|nvjpeg|cuda_profiler_api|visual_studio_integration)(|_dev)_{major}.{minor}"
  - "(libcudart.so.|cudart64_){major}"
  - {text: "cudart64_{compact}", until: 10.2}
  - "cu{compact}"
ignore:
  - 'features = ["cuda-{major}'
  - "(magma|ucx|openmpi|opencv)_cuda_ver"
examples:
  - {text: "FROM nvidia/cuda:11.8.0-cudnn8-devel-ubuntu22.04", finds: 11.8.0, file: Dockerfile}
  - {text: "apt install cuda-nvcc-11-8 libcublas-dev-11-8", finds: [11.8, 11.8]}
  - {text: "pip install torch --index-url https://download.pytorch.org/whl/cu118", finds: 11.8}
  - {text: "dnf install 'cuda-cupti-12-*'", finds: 12}
  - {text: "sh cuda_12.1.0_530.30.02_linux.run", finds: 12.1.0}
  - {text: "./build --cuda_version=10.1 --cudnn_home=/usr/local/cuda-10.1", finds: [10.1, 10.1]}
  - {text: "CudaVersion: '10.2'", finds: 10.2, file: ci.yml}
  - {text: "apt install libcudnn8=8.9.6.50-1+cuda12.2", finds: 12.2}
  - {text: "docker run quay.io/acme/builder-cuda:11.8 --device cuda:0", finds: 11.8}
  - {text: "yum install libcudnn9-devel-cuda-12-9.1.0.70-1", finds: 12}
  - {text: "conda install cuda-nvtx=12.6 cuda-cudart-dev=12.6", finds: [12.6, 12.6]}
  - {text: "pip install cuda-python==12.1.0 nvidia-cublas==12.1.3.1", finds: []}
  - {text: "set(CMAKE_CUDA_STANDARD 17)", finds: [], file: CMakeLists.txt}
  - {text: "export TORCH_CUDA_ARCH_LIST=8.0 USE_CUDA=1 CUDA_DRIVER_VERSION=12.2", finds: []}
  - {text: "cmake -DCMAKE_SYSTEM_VERSION=10.0.18362.0 -DUSE_CUDA=ON", finds: []}
