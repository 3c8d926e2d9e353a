fits:
  - with: cuda
    code: no-build
    built-in: library-build
    where: {tensorrt: wheel}
    same-artifact: true
    says: TensorRT {version} has no wheel for CUDA {other}.
  - with: cuda
    code: library-build
    built-in: library-build
    says: TensorRT {version} is not built for CUDA {other}.
