fits:
  - with: python
    code: distribution-package
    fact: python
    # The list for 26.04 is not known, but 25.10 already had nothing older than this.
    versions: {26.04: {works: 3.14, fails: "<3.13"}}
    where: {python: apt package}
    unless: [deadsnakes, "ppa:", launchpad, apt.llvm.org, llvm.sh]
    says: Ubuntu {version} has no package python{other}.
  - with: gcc
    code: distribution-package
    fact: gcc
    versions: {26.04: {works: [13, 14, 15], fails: "<11"}}
    where: {gcc: apt package}
    unless: [deadsnakes, "ppa:", launchpad, apt.llvm.org, llvm.sh]
    says: Ubuntu {version} has no package gcc-{other}.
  - with: clang
    code: distribution-package
    fact: clang
    where: {clang: apt package}
    unless: [deadsnakes, "ppa:", launchpad, apt.llvm.org, llvm.sh]
    says: Ubuntu {version} has no package clang-{other}.
hazards:
  # https://github.com/WrenSecurity/wrenam/pull/182, https://github.com/heroku/shaas/pull/38
  - code: user-1000
    crossing: 23.04
    kinds: [image, image suffix]
    matches:
      - "(useradd|adduser)* (-u|--uid)(| |=)1000"
      - "(groupadd|addgroup)* (-g|--gid)(| |=)1000"
      - "(arg|env) (|user_|host_)(uid|gid|user_id|group_id)(=| )1000"
    unless: [userdel, deluser, "usermod * ubuntu", non-unique, "(useradd|groupadd)* -o", getent]
    says: The image of Ubuntu {new} already has a user and a group 1000, named ubuntu.
    remedy: Run 'userdel -r ubuntu' first, or use that user.
  # https://pythonspeed.com/articles/externally-managed-environment-pep-668
  - code: system-pip
    crossing: 23.04
    kinds: [image, image suffix]
    matches: "(pip|pip3) install"
    unless:
      - break-system-packages
      - break_system_packages
      - externally-managed
      - "(venv|virtualenv|virtual_env|pyenv|conda|mamba|micromamba|miniconda|miniconda3|miniforge|miniforge3|anaconda3)"
    says: On Ubuntu {new}, pip refuses to install into the system's Python.
    remedy: Install into a virtual environment, or set PIP_BREAK_SYSTEM_PACKAGES=1.
  # The package went with Python 3.12: https://github.com/python/cpython/issues/128376
  - code: distutils
    crossing: 24.04
    kinds: [image, image suffix]
    matches: python3-distutils
    remove: true
    says: Ubuntu {new} has no package python3-distutils.
    remedy: If something still imports distutils, install python3-setuptools in its place.
  - code: system-python
    kinds: [image, image suffix]
    matches: lib/python{old.default_python}/dist-packages
    unless: [deadsnakes, "ppa:", "install * python{old.default_python}"]
    becomes: lib/python{new.default_python}/dist-packages
    says: Ubuntu {new} has Python {new.default_python}, not {old.default_python}.
    remedy: Change the path.
