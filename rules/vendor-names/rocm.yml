# The sources are those of rules/releases/rocm.json.
vendor-names:
  # Before 5.3 the installer and its folder are numbered for the driver, as in 22.20.3.
  - parts: {folders: "*", dash: "(_|-)"}
    reads: "amdgpu-install/(21|22).{version}/{folders}amdgpu-install{dash}*.{packed}-{patch}"
    forms:
      - {text: "amdgpu-install/{version}/{folders}amdgpu-install{dash}{release.installer}"}
      - for: ">=5.3,<7"
        text: "amdgpu-install/{version}/{folders}amdgpu-install{dash}{major}.{minor}.{packed}-1"
        unverified: true
    code: no-installer
    ask: The name of the new installer is not known. What is it?
  - parts: {dash: "(_|-)"}
    reads: "amdgpu-install{dash}*.{packed}-{patch}"
    forms:
      - {text: "amdgpu-install{dash}{release.installer}"}
      - {for: ">=5.3,<7", text: "amdgpu-install{dash}{major}.{minor}.{packed}-1", unverified: true}
      - {for: ">=7,<7.9", text: "amdgpu-install{dash}{version}.{packed}-1", unverified: true}
    code: no-installer
    ask: The installer is numbered like ROCm only from 5.3 to 7.2. What is its new name?
  - reads: "radeon.com/amdgpu/{version}"
    forms:
      - {text: "radeon.com/amdgpu/{release.driver_repository}"}
      - {for: ">=5.3,<7", text: "radeon.com/amdgpu/{version}", unverified: true}
    code: no-installer
    ask: The amdgpu/ repository is not numbered like this ROCm. Which is meant?
  - kinds: [image, tag, download, folder, requirement]
    forms: [{for: "<7.9"}]
    code: rocm-layout
    ask: After 7.2 ROCm has another host, other packages and other image names. What replaces this?
