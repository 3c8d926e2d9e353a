toolkit: cupy
title: CuPy
versions: ">=4,<20"
least-numbers: 2
names: [cupy]
spellings:
  - {text: "cupy(-|_)(cuda|rocm)*(==|~=|>=|<=|<|>|=| ==| >=){dotted}", kind: requirement}
examples:
  - {text: "pip install cupy-cuda12x==13.3.0 cupy-xarray==0.1.4", finds: 13.3.0}
  - {text: "conda install cupy=13.3 cuda-version=12.4", finds: 13.3}
  - {text: "pip install cupy-xarray==10.1.4 cupy-cuda12x", finds: []}
