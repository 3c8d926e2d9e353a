fits:
  - with: cuda
    code: no-build
    built-in: builds
    where: {tensorrt: wheel}
    same-artifact: true
    says: TensorRT {version} has no wheel for CUDA {other}.
  - with: cuda
    code: library-build
    built-in: builds
    says: TensorRT {version} is not built for CUDA {other}.
