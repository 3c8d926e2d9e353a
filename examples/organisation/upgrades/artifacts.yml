title: Leave the artifact actions that GitHub no longer runs
upgrade:
  actions/upload-artifact: {from: "<4", to: v7}
  actions/download-artifact: {from: "<4", to: v8}
