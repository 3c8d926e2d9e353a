vendor-names:
  # The -2 of 2.3.5-2+cuda9.0 counts rebuilds of the old release.
  - parts: {build: "(+cuda|.cuda)"}
    reads: "{version}-(2|3|4|5|6|7|8|9){build}"
    forms: [{text: "{version}-1{build}"}]
