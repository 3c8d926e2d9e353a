fits:
  - with: cuda
    code: library-build
    built-in: library-build
    says: TensorRT {version} is not built for CUDA {other}.
