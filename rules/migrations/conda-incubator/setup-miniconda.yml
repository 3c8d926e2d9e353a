- at: 3.1
  code: mambaforge
  why: setup-miniconda 3.1 deprecates Mambaforge
  if: {with.miniforge-variant: ^Mambaforge}
  ask: "Use 'miniforge-variant: Miniforge3', which has mamba too."
