ARG CUDA_VERSION=12.1.1
ARG BUILD_TYPE=Release
FROM nvidia/cuda:${CUDA_VERSION}-devel-ubuntu22.04

RUN apt-get update && apt-get install -y --no-install-recommends \
      cuda-nvtx-12-1 \
      python3-pip
RUN pip install pillow==12.1.1
RUN pip install torch==2.5.1 --index-url https://download.pytorch.org/whl/cu121

COPY . /src
RUN cd /src && ci/build.sh
