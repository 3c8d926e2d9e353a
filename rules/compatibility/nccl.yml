fits:
  - with: cuda
    code: no-build
    built-in: builds
    where: {nccl: wheel}
    same-artifact: true
    says: NCCL {version} has no wheel for CUDA {other}.
  - with: cuda
    code: library-build
    built-in: builds
    says: NCCL {version} is not built for CUDA {other}.
