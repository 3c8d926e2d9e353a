title: Upgrade actions/checkout to v4
upgrade:
  actions/checkout: v4
