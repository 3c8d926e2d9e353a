toolkit: rust
title: Rust
versions: ">=1.10,<2"
aliases: [rustc, msrv]
least-numbers: 2
names: [rust, rustc, rustup]
short-versions: newest
spellings:
  - {text: "toolchain: (\"|'|){dotted}", near: actions-rs}
  - {text: "(msrv|rust-version|minrust)(| )(=|:) (|\"|'){dotted}", role: floor}
  - "rust-toolchain@{dotted}"
  - "cargo +{dotted}"
  - "rustup (default|override set) {dotted}"
  - "(--default-toolchain|--toolchain|toolchain:)(=| )(|\"|'){dotted}"
examples:
  - {text: "cargo +1.80.0 test && rustup toolchain install 1.80.0", finds: [1.80.0, 1.80.0]}
  - {text: "cargo install cargo-audit@1.80.0", finds: []}
