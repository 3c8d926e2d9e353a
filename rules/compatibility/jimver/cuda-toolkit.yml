fits:
  - with: cuda
    code: action-version
    fact: cuda
    where: {cuda: action input}
    says: Jimver/cuda-toolkit {version} cannot install CUDA {other}.
