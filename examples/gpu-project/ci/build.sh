#!/bin/sh
set -eu

export CUDA_HOME=/usr/local/cuda-12.1
"$CUDA_HOME/bin/nvcc" --ptx -arch=sm_80 src/saxpy.cu -o saxpy.ptx
