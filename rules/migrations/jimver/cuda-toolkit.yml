- code: default-cuda
  why: the step names no CUDA version, and cuda-toolkit's default changes between its releases
  unless: {with.cuda: .}
  ask: Set 'cuda' to the version that the job should have.
