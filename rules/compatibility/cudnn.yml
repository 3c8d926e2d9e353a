fits:
  - with: cuda
    code: no-build
    built-in: library-build
    where: {cudnn: wheel}
    same-artifact: true
    says: cuDNN {version} has no wheel for CUDA {other}.
  - with: cuda
    code: library-build
    built-in: library-build
    says: cuDNN {version} is not built for CUDA {other}.
  - with: sm
    code: architecture
    built-in: cudnn-architecture
    says: cuDNN {version} does not run on sm_{other}.
    remedy: Take it off the list.
