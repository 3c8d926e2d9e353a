# From 9 the CUDA major is in a package's name, and no longer in a suffix of its version.
# The sources are those of rules/releases/cudnn.json.
vendor-names:
  - parts: {dev: "(|-dev|-devel|-samples|-static)", pin: "*"}
    reads: "libcudnn{major}{dev}{pin}(+cuda|.cuda|+){cuda.version}"
    forms:
      - {for: "<9"}
      - {for: ">=9", text: "libcudnn{major}{dev}-cuda-{cuda.major}{pin}"}
    code: cudnn-package
    ask: cuDNN 9 packages are named for a CUDA major. Which is it here?
  - parts: {dev: "(|-dev|-devel|-samples|-static|-headers)"}
    forms:
      - {for: "<9", text: "libcudnn{major}{dev}"}
      - {for: ">=9", text: "libcudnn{major}{dev}-cuda-{cuda.major}"}
    code: cudnn-package
    ask: cuDNN 9 packages are named for a CUDA major. Which is it here?
  - reads: "{version}-1(+cuda|.cuda|+){cuda.version}"
    forms:
      - {for: "<9"}
      - {for: ">=9", text: "{version}-1"}
  # The -2 of 7.1.4.18-2+cuda9.0 counts rebuilds of the old release.
  - parts: {build: "(+cuda|.cuda)"}
    reads: "{version}-(2|3|4|5|6|7|8|9){build}"
    forms: [{text: "{version}-1{build}"}]
