- at: 2
  code: download-folder
  why: download-artifact 2 no longer makes a folder of the artifact's name
  if: {with.name: .}
  add: {with.path: with.name}

- at: 4
  code: artifact-versions
  why: artifacts cannot pass between version 4 and older versions of upload and download
  together: {actions/upload-artifact: 4}

- at: 5
  code: lone-artifact
  why: download-artifact 5 puts a lone artifact straight into 'path', not into a folder of its name
  unless: {with.name: .}
  procedure: lone-artifact
