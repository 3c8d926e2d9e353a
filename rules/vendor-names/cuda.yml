# Where no source is given, it is among those of cuda.json, cupy.json and pytorch.json in rules/releases.
vendor-names:
  # Packages for apt and yum.
  - parts: {dev: "(|-dev|-devel)"}
    forms:
      - {for: "<10.1", text: "cuda-cublas{dev}-{major}-{minor}"}
      - {for: ">=11", text: "libcublas{dev}-{major}-{minor}"}
    code: package-name
    ask: For CUDA 10.1 and 10.2 cuBLAS is 'libcublas10', with versions of its own.
  - parts: {name: "(cufft|curand|cusolver|cusparse|npp|nvjpeg)", dev: "(|-dev|-devel)"}
    forms:
      - {for: "<11", text: "cuda-{name}{dev}-{major}-{minor}"}
      - {for: ">=11", text: "lib{name}{dev}-{major}-{minor}"}
  - reads: "cuda-repo-*-{major}-{minor}-local"
    code: local-repository
    ask: This installer's name holds a driver version. What is the new name?

  # NVIDIA's wheels. Source: the requirements of the wheel cuda-toolkit 13.0.2.
  - parts: {name: "(cudnn|nccl|nvshmem|cusparselt)", dash: "(-|_)"}
    reads: "nvidia(-|_){name}{dash}cu{major}"
    forms: [{}] # these keep their suffix
  - reads: "nvidia(-|_)*(-|_)cu{major}(| )(=|~=|<)"
    code: wheel-name
    ask: This wheel has other versions for the new CUDA, and from CUDA 13 no suffix. What replaces it?
  # Names such as nvidia-cublas-cu13 exist, but are stubs that fail or install nothing.
  - parts:
      name: "(cublas|cufft|cufile|curand|cusolver|cusparse|npp|nvfatbin|nvjitlink|nvjpeg|nvml-dev|nvtx|cuda-cccl|cuda-cupti|cuda-nvcc|cuda-nvrtc|cuda-opencl|cuda-profiler-api|cuda-runtime|cuda-sanitizer-api)"
    forms:
      - {for: "<13", text: "nvidia-{name}-cu{major}"}
      - {for: ">=13", text: "nvidia-{name}"}
  - reads: "nvidia(-|_)*(-|_)cu{major}"
    forms: [{for: "<13"}]
    code: wheel-name
    ask: From CUDA 13 most of NVIDIA's wheels have no suffix. What replaces this one?

  # The releases of CuPy and JAX that have each name are in rules/releases.
  - reads: "cupy-cuda{major}x"
    forms:
      - {for: ">=11.2,<14", text: "cupy-cuda{major}x"}
      - {for: ">=8,<=11.7", text: "cupy-cuda{major}{minor}"}
    code: no-wheel
    ask: CuPy has no known package for this CUDA. What replaces this one?

  # Source: the extras of the wheels jax 0.4.17, 0.4.25, 0.4.26 and 0.7.0 to 0.7.2.
  - forms:
      - {for: "<13", text: "jax[cuda{major}_local"}
      - {for: ">=12,<14", text: "jax[cuda{major}-local"}
    code: no-wheel
    ask: JAX has no known extra for this CUDA. What replaces this one?
  - forms:
      - {for: "<13", text: "jax[cuda{major}_pip"}
      - {for: ">=12,<14", text: "jax[cuda{major}"}
    code: no-wheel
    ask: JAX has no known extra for this CUDA. What replaces this one?

  - kinds: pytorch-cuda
    forms: [{for: ["<=11.8", 12.1, 12.4]}]
    code: no-wheel
    ask: pytorch-cuda exists only for CUDA 11.7, 11.8, 12.1 and 12.4. Should pip install PyTorch instead?
