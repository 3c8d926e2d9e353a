toolkit: python
title: Python
versions: ">=2.6,<4"
aliases: [cpython, python3]
least-numbers: 2
qualifiers: [abi]
names: [python, py, cpython, pyenv, cp]
tuples: [version_info]
short-versions: newest
folder: /usr/local/lib/python
spellings:
  - {text: "(py-api|py_limited_api|py-limited-api)(=| = |: |\": |': )(\"|'|)cp{compact}", role: floor}
  - {text: "cp{compact}-abi3", role: floor}
  - {text: "(\"|')cp{compact}(\"|')", role: floor, file: "*.py", near: abi3}
  - {text: "python :: {dotted}", role: support}
  - {text: "target(-|_)version(| )(=| )(| )(|\"|')py{compact}", role: floor, kind: setting}
  - {text: "py-version = (|\"){dotted}", role: floor, kind: setting}
  - {text: "--py{compact}-plus", role: floor, kind: setting}
  - {text: "python = \"^{dotted}", role: floor}
  - {text: "python_version = (|\"|'){dotted}", role: floor, kind: setting, near: mypy}
  - {text: "pypy(|-){major}.{minor}", role: support, kind: pypy, until: 3.11}
  - {text: "py{compact}(|-*): ", role: test, file: tox.ini}
  - {text: "{major}.{minor}: py", role: test, file: tox.ini}
  - {text: "python:{dotted}", kind: image}
  - {text: "ftp/python/{dotted}", kind: download}
  - {text: "python-{dotted}(.tgz|.tar|-amd64|-embed|-macos|.exe)", kind: download}
  - {text: "cp{compact}m", until: 3.7}
  - {text: "python{major}.{minor}m", until: 3.7}
  - {text: "rh-python{compact}", until: 3.8}
  - "(|lib)python{major}.{minor}"
  - "(pip|py|py-|py -){major}.{minor}"
  - "(cp|py|python|cpython-){compact}"
ignore:
  - "cp{compact}-abi3"
  - "limited(-|_)api(=| )cp{compact}"
  - "(miniconda|miniconda2|miniconda3)-py{compact}"
  - "(opencv|cuda|protobuf|mysql-connector)(-|_)python"
caches: "*(env|site-packages|python|conda|.tox|.nox|.local|build)*"
examples:
  - {text: "FROM python:3.12-slim", finds: 3.12, file: Dockerfile}
  - {text: "cp -r /usr/lib/python3.12/site-packages /opt/python/cp312-cp312", finds: [3.12, 3.12, 3.12]}
  - {text: "python-version: 3.10", finds: 3.10, file: ci.yml}
  - {text: "3.11.4", finds: 3.11.4, file: .python-version}
  - {text: "python3 -m pip install opencv-python==3.4.2 docker-py==3.7.3", finds: []}
