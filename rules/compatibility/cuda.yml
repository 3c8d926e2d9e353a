fits:
  - with: gcc
    code: compiler
    built-in: cuda-compiler
    says: CUDA {version} does not support GCC {other}.
  - with: clang
    code: compiler
    built-in: cuda-compiler
    where: {clang: host compiler}
    says: CUDA {version} does not support Clang {other} as its host compiler.
  - with: ubuntu
    code: no-image
    built-in: cuda-image
    where: {cuda: image}
    same-artifact: true
    says: nvidia/cuda {version} has no such image for Ubuntu {other}.
  - with: sm
    code: architecture
    built-in: cuda-architecture
    says: CUDA {version} cannot compile for sm_{other}.
