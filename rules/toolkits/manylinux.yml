toolkit: manylinux
title: manylinux
versions: ">=2.5,<3"
least-numbers: 2
codenames:
  "2.5": manylinux1
  "2.12": manylinux2010
  "2.17": manylinux2014
  "2.24": manylinux_2_24
  "2.28": manylinux_2_28
  "2.34": manylinux_2_34
# Only where a project chooses what it builds for, and not in the name of another project's wheel.
spellings:
  - {text: "pypa/{codename}", kind: image}
  - "--plat(=| )(|\"){codename}"
  - "_image(=|: | = )(|\"|'){codename}"
  - "-image = (\"|'){codename}"
examples:
  - {text: "FROM quay.io/pypa/manylinux2014_x86_64", finds: "2.17", file: Dockerfile}
  - {text: "auditwheel repair --plat manylinux_2_28_x86_64 a.whl", finds: "2.28"}
  - {text: "CIBW_MANYLINUX_X86_64_IMAGE=manylinux2014", finds: "2.17"}
  - {text: "pip install https://a.io/a-1.0-cp312-cp312-manylinux2014_x86_64.whl", finds: []}
