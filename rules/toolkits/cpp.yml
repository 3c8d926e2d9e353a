toolkit: cpp
title: C++
versions: ">=11,<40"
aliases: [c++, cxx]
series: 1
spellings:
  - {text: "std(=|:)(c|gnu)++{major}", kind: flag}
  - "c++{major}"
  - "(cxx|cuda|hip)_standard(=| |: ){major}"
  - "(cxx|cpp)_std(_|=|: ){major}"
  - "cppstd=(|gnu){major}"
ignore:
  - "-w*c++{major}"
  - "compiler_flag*\"-std=c++{major}"
examples:
  - {text: "check_cxx_compiler_flag(\"-std=c++17\" HAS_17) -Wno-c++17-extensions", finds: []}
  - {text: "nvcc -std=c++17 a.cu && cmake -DCMAKE_CXX_STANDARD=17", finds: [17, 17]}
  - {text: "target_compile_features(a PUBLIC cxx_std_20)", finds: 20, file: CMakeLists.txt}
  - {text: "apt install g++-13 libstdc++-13-dev libc++-17-dev", finds: []}
