- at: 3
  code: pypy-name
  why: setup-python 3 no longer takes a bare pypy2 or pypy3
  if: {with.python-version: '^pypy[23]$'}
  ask: Name the Python version too, as in pypy-3.9.

- at: 4
  code: python-default
  why: setup-python 4 no longer installs 3.x when no version is given
  unless: {with.python-version-file: .}
  add: {with.python-version: 3.x}
