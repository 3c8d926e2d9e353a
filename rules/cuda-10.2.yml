upgrade:
  cuda: {from: ">=10.0,<10.2", to: 10.2}
