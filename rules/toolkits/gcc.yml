toolkit: gcc
title: GCC
versions: ">=4,<30"
series: 1
maybe-names: [c_compiler, cxx_compiler, fortran_compiler]
names: [gcc, gxx, g++, gfortran]
short-versions: newest
spellings:
  - {text: "gcc:{version}", kind: image}
  - {text: "gcc-{dotted}(.tar|/)", kind: download}
  - {text: "devtoolset-{major}", until: 12}
  - {text: "(ccbin|cudahostcxx|host_compiler)(=| )(|/usr/bin/)(gcc|g++)-{version}", kind: host compiler}
  - "/gcc/*-linux-gnu/{major}"
  - "(gcc|g++|gfortran|gcov|gcc-ar|gcc-nm|gcc-ranlib|gcc-toolset|libstdc++|libgcc)-{version}"
  - "cpp(=|=/usr/bin/)cpp-{version}"
ignore:
  - "(libstdc++|libgcc)-{dotted}"
examples:
  - {text: "apt install gcc-13 g++-13", finds: [13, 13]}
  - {text: '{"gcc": "13", "clang": "17"}', finds: 13, file: ci.json}
  - {text: "source /opt/rh/gcc-toolset-11/enable", finds: 11}
  - {text: "g++ -std=c++17 -O2 main.cc -lstdc++6 && apt install libgcc1", finds: []}
