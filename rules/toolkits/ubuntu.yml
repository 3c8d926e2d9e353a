toolkit: ubuntu
title: Ubuntu
versions: ">=12,<40"
includes: [runner-ubuntu]
least-numbers: 2
names: [ubuntu]
maybe-names: [ub]
codenames:
  {14.04: trusty, 16.04: xenial, 18.04: bionic, 20.04: focal, 22.04: jammy, 24.04: noble, 26.04: resolute}
spellings:
  - {text: "ubuntu:{major}.{minor}", kind: image}
  - {text: "ubuntu:{codename}", kind: image}
  - {text: "machine-learning/repos/ubuntu{compact}", until: 20.04}
  - "ubuntu(/| |/ |-){codename}"
  - " {codename}(|-*) (main|stable|universe|contrib)"
  - "(toolchain|apt.llvm.org)(-|/){codename}"
  - ":*-{codename}"
  - "(dist|distro|distribution|codename|suite)(: |=)(|\"|'){codename}"
  - "{codename}-(backports|security|updates|proposed|pgdg)"
examples:
  - {text: "FROM nvidia/cuda:12.1.0-devel-ubuntu20.04", finds: 20.04, file: Dockerfile}
  - {text: "FROM ubuntu:jammy", finds: 22.04, file: Dockerfile}
  - {text: "wget https://example.com/repos/ubuntu2204/x86_64/key.pub", finds: 22.04}
  - {text: "echo 'deb https://example.com/apt focal main' > a.list", finds: 20.04}
  - {text: "runs-on: ubuntu-20.04", finds: [], file: .github/workflows/ci.yml}
  - {text: "apt install libfoo=1.2-0ubuntu18.04.1 # focal loss", finds: []}
ignore:
  - "(0|1|2|3|4|5|6|7|8|9|~)ubuntu{version}"
