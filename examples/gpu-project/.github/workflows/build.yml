name: Build
on: [push, pull_request]

jobs:
  kernel:
    name: Build with CUDA 12.1
    runs-on: ubuntu-24.04
    container: nvidia/cuda:12.1.1-devel-ubuntu22.04
    steps:
      - uses: actions/checkout@v3
      - run: ci/build.sh
