fits:
  - with: cuda
    code: no-wheel
    fact: cuda
    where: {cuda: jax}
    says: JAX {version} has no extra for CUDA {other}.
