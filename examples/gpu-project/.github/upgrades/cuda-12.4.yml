upgrade:
  cuda: {from: 12.1, to: 12.4}
backport: [release/1.0]
