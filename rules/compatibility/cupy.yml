fits:
  - with: cuda
    code: no-wheel
    fact: cuda
    where: {cuda: cupy}
    says: CuPy {version} has no package for CUDA {other}.
