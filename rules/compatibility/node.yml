fits:
  # The folders in the history of nodejs/docker-node@d1944789
  - with: debian
    code: no-image
    where: {node: image}
    same-artifact: true
    other-versions:
      9: "<=17"
      10: ">=8,<=20"
      11: ">=12,<=26"
      12: ">=16"
      13: ">=20"
    says: There is no image of Node.js {version} on Debian {other}.
