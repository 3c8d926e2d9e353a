fits:
  # The folders in the history of docker-library/python@89e9db24
  - with: debian
    code: no-image
    where: {python: image}
    same-artifact: true
    other-versions:
      9: "<=3.7"
      10: "<=3.11"
      11: ">=3.6,<=3.13"
      12: ">=3.7"
      13: ">=3.9"
    says: There is no image of Python {version} on Debian {other}.
hazards:
  # https://github.com/Volue-Public/energy-mesh-python/pull/528
  - code: distutils
    crossing: 3.12
    matches: python{version}-distutils
    remove: true
    says: Python {new} has no distutils package.
    remedy: If something still imports distutils, install setuptools in its place.
  # GoogleContainerTools/distroless@cd080764af31, python3/python.bzl and its history
  - code: distroless-python
    crossing: 3.8
    copied: true
    matches: distroless/python3-debian10
    says: This distroless image runs Python 3.7, not {new}.
    remedy: Use a base image that has Python {new}, or stay on 3.7.
  - code: distroless-python
    crossing: 3.10
    copied: true
    matches: distroless/python3-debian11
    says: This distroless image runs Python 3.9, not {new}.
    remedy: Use a base image that has Python {new}, or stay on 3.9.
  - code: distroless-python
    crossing: 3.12
    copied: true
    matches: distroless/python3-debian12
    says: This distroless image runs Python 3.11, not {new}.
    remedy: Use a base image that has Python {new}, or stay on 3.11.
  - code: distroless-python
    crossing: 3.14
    copied: true
    matches: distroless/python3-debian13
    says: This distroless image runs Python 3.13, not {new}.
    remedy: Use a base image that has Python {new}, or stay on 3.13.
