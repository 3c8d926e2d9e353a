toolkit: cmake
title: CMake
versions: ">=2.6,<6"
least-numbers: 2
names: [cmake]
spellings:
  - {text: "cmake/releases/download/v{dotted}", kind: download}
  - {text: "cmake.org/files/v{major}.{minor}", kind: download}
  - {text: "cmake-{dotted}", kind: download}
  - "cmake-(data|curses-gui)={dotted}"
ignore:
  - "(rocm|rapids|ament|extra)(-|_)cmake"
  - "cmake_policy"
caches: "*(build|cmake)*"
examples:
  - {text: "pip install cmake==3.27.4", finds: 3.27.4}
  - {text: "sh cmake-3.24.3-linux-x86_64.sh", finds: 3.24.3}
  - {text: "cmake -DCMAKE_SYSTEM_VERSION=3.1 -DCMAKE_CXX_STANDARD=3 .", finds: []}
