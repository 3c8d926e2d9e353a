fits:
  - with: cuda
    code: ngc-image
    fact: cuda
    says: The NGC container {version} brings another CUDA than {other}.
