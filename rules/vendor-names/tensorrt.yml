# The sources are those of rules/releases/tensorrt.json.
vendor-names:
  - kinds: package version
    forms:
      - {for: "<8.6", text: "{major}.{minor}.{patch}"}
      - {for: ">=8.6", text: "{version}"}
  - kinds: wheel
    forms:
      - {for: "<10.8", text: "{major}.{minor}.{patch}"}
      - {for: ">=10.8", text: "{version}"}
  - reads: "tensorrt-{version}.*.tar.gz"
    forms: [{for: "<11"}]
    code: retired-name
    ask: From TensorRT 11 the archives are named TensorRT-Enterprise and end in .tar.zst. What is the new name?
