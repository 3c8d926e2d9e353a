fits:
  - with: cuda
    code: no-build
    built-in: library-build
    where: {nccl: wheel}
    same-artifact: true
    says: NCCL {version} has no wheel for CUDA {other}.
  - with: cuda
    code: library-build
    built-in: library-build
    says: NCCL {version} is not built for CUDA {other}.
