hazards:
  # https://pythonspeed.com/articles/externally-managed-environment-pep-668
  # Not for a suffix: python:3.12-bookworm has a Python of its own, into which pip installs.
  - code: system-pip
    crossing: 12
    kinds: image
    matches: "(pip|pip3) install"
    unless:
      - break-system-packages
      - break_system_packages
      - externally-managed
      - "(venv|virtualenv|virtual_env|pyenv|conda|mamba|micromamba|miniconda|miniconda3|miniforge|miniforge3|anaconda3)"
    says: On Debian {new}, pip refuses to install into the system's Python.
    remedy: Install into a virtual environment, or set PIP_BREAK_SYSTEM_PACKAGES=1.
  # The package went with Python 3.12: https://github.com/python/cpython/issues/128376
  - code: distutils
    crossing: 13
    kinds: [image, image suffix]
    matches: python3-distutils
    remove: true
    says: Debian {new} has no package python3-distutils.
    remedy: If something still imports distutils, install python3-setuptools in its place.
  - code: distroless-python
    matches: distroless/python3-debian({old}|{new})
    says: The distroless image goes from Python {old.default_python} to {new.default_python}.
    remedy: Build the packages that are copied into it with Python {new.default_python}.
  - code: system-python
    kinds: [image, image suffix]
    matches: lib/python{old.default_python}/dist-packages
    unless: [deadsnakes, "ppa:", "install * python{old.default_python}"]
    becomes: lib/python{new.default_python}/dist-packages
    says: Debian {new} has Python {new.default_python}, not {old.default_python}.
    remedy: Change the path.
