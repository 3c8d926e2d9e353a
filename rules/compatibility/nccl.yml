fits:
  - with: cuda
    code: library-build
    built-in: library-build
    says: NCCL {version} is not built for CUDA {other}.
