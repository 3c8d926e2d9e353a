toolkit: clang
title: Clang
versions: ">=3,<30"
aliases: [llvm]
series: 1
maybe-names: [c_compiler, cxx_compiler]
qualifiers: [format, tidy, openmp]
names: [clang, llvm]
short-versions: newest
spellings:
  - {text: "llvmorg-{dotted}", kind: download}
  - {text: "clang(+|%2b)llvm-{dotted}", kind: download}
  - {text: "(ccbin|cudahostcxx|host_compiler)(=| )(|/usr/bin/)clang(|++)-{version}", kind: host compiler}
  - "(clang|clang++|clangd|clang-tidy|clang-format|clang-tools|lld|lldb|llvm|llvm-*|libclang|libomp|libc++|libc++abi)-{version}"
  - {text: "llvm-toolchain-*-{major}", kind: repository}
  - {text: "llvm.sh {version}", kind: repository}
ignore:
  - "apple(|-| )clang(|-| ){version}"
  - "clang(32|64)"
examples:
  - {text: "apt install clang-15 lld-15 && ./llvm.sh 15", finds: [15, 15, 15]}
  - {text: "LLVM_VERSION=17", finds: 17}
  - {text: "clang++ -std=c++17 main.cc", finds: []}
