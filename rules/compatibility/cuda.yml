fits:
  - with: gcc
    code: compiler
    built-in: cuda-compiler
    unless: [ccbin, cudahostcxx, host_compiler, allow-unsupported-compiler]
    # One that is merely installed does no harm.
    checked:
      - update-alternatives
      - "(cc|cxx|c_compiler|cxx_compiler)="
      - toolset-{version}/(enable|root)
    says: CUDA {version} does not support GCC {other}.
  - with: gcc
    code: compiler
    built-in: cuda-compiler
    where: {gcc: host compiler}
    unless: allow-unsupported-compiler
    says: CUDA {version} does not support GCC {other} as its host compiler.
  - with: clang
    code: compiler
    built-in: cuda-compiler
    where: {clang: host compiler}
    unless: allow-unsupported-compiler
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
    remedy: Take it off the list.
