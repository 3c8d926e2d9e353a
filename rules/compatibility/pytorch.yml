fits:
  - with: cuda
    code: torch-wheel
    built-in: wheels
    where: {cuda: [wheel index, "cu{compact}"]}
    unless: [whl/nightly, whl/test]
    # From an extra index, pip falls back on its usual one.
    checked: ["--index-url", "pip * -i", "+cu{version}"]
    says: PyTorch {version} has no wheels for CUDA {other}.
  - with: rocm
    code: torch-wheel
    built-in: wheels
    where: {rocm: wheel index}
    unless: [whl/nightly, whl/test]
    checked: ["--index-url", "pip * -i", "+rocm{version}"]
    says: PyTorch {version} has no wheels for ROCm {other}.
  - with: cuda
    code: no-image
    built-in: wheel-images
    where: {cuda: torch image}
    same-artifact: true
    says: PyTorch {version} was not built for CUDA {other}, so there is no such image.
  - with: python
    code: torch-wheel
    fact: python
    says: PyTorch {version} has no wheels for Python {other}.
followers:
  # From 0.29.1, one torchvision works with every later torch:
  # https://github.com/pytorch/vision/releases/tag/v0.29.1
  - toolkit: torchvision
    fact: torchvision
    versions:
      1.10.0: [0.11.1, 0.11.0]
      2.14.0: [0.29.0, 0.29.1, 0.29.2]
      2.14.1: [0.29.1, 0.29.2]
      ">2.14.1": [0.29.2, 0.29.1]
  # So does torchaudio from 2.11: https://docs.pytorch.org/audio/2.11.0/installation.html
  # 2.11.1 accepts a torch for another CUDA minor: https://github.com/pytorch/audio/releases/tag/v2.11.1
  - toolkit: torchaudio
    fact: torchaudio
    versions:
      ">=2.11,<2.15": [2.11.0, 2.11.1]
      ">=2.15": [2.11.1, 2.11.0]
