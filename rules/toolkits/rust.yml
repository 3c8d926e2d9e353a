toolkit: rust
title: Rust
versions: ">=1.10,<2"
aliases: [rustc, msrv]
least-numbers: 2
names: [rust, rustc]
short-versions: newest
spellings:
  - {text: "toolchain: (\"|'|){dotted}", near: actions-rs}
  - {text: "(msrv|rust-version|minrust)(| )(=|:) (|\"|'){dotted}", role: floor}
  - "rust-toolchain@{dotted}"
  - "cargo +{dotted}"
  - "rustup/toolchains/{dotted}"
  - "rustup (default|install|update|run|override set|toolchain install|toolchain add) {dotted}"
  - "rustup_toolchain(=| |: )(|\"|'){dotted}"
  - "(--default-toolchain|--toolchain|toolchain:)(=| )(|\"|'){dotted}"
examples:
  - {text: "cargo +1.80.0 test && rustup toolchain install 1.80.0", finds: [1.80.0, 1.80.0]}
  - {text: "RUSTUP_VERSION=1.27.1", finds: []}
  - {text: "cargo install cargo-audit@1.80.0", finds: []}
