fits:
  # The folders in the history of docker-library/golang@940903f
  - with: debian
    code: no-image
    where: {go: image}
    same-artifact: true
    other-versions:
      9: "<=1.18"
      10: ">=1.11,<=1.20"
      11: ">=1.16,<=1.24"
      12: ">=1.19"
      13: ">=1.23"
    says: There is no image of Go {version} on Debian {other}.
