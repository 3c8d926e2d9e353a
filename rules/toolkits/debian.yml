toolkit: debian
title: Debian
versions: ">=7,<20"
series: 1
names: [debian]
short-versions: newest
codenames: {8: jessie, 9: stretch, 10: buster, 11: bullseye, 12: bookworm, 13: trixie, 14: forky}
spellings:
  - {text: "debian:{version}", kind: image}
  - {text: "debian:{codename}", kind: image}
  - "debian(/| |/ |-|_version=){codename}"
  - " {codename}(|-*) (main|stable|contrib)"
  - "(toolchain|apt.llvm.org)(-|/){codename}"
  - ":(|*-){codename}"
  - "(dist|distro|distribution|codename|suite)(: |=)(|\"|'){codename}"
  - "{codename}-(backports|security|updates|proposed|pgdg)"
examples:
  - {text: "FROM python:3.12-slim-bookworm", finds: 12, file: Dockerfile}
  - {text: "FROM gcr.io/distroless/cc-debian12", finds: 12, file: Dockerfile}
  - {text: "echo 'a stretch goal'", finds: []}
