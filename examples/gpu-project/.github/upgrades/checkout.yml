upgrade:
  actions/checkout: v4
