fits:
  - with: cuda
    code: library-build
    built-in: library-build
    says: cuDNN {version} is not built for CUDA {other}.
  - with: sm
    code: architecture
    built-in: cudnn-architecture
    says: cuDNN {version} does not run on sm_{other}.
