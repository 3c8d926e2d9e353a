- at: 5
  code: labeler-config
  why: labeler 5 wants the globs of its configuration under 'changed-files'
  procedure: labeler-config

- at: 5
  code: labeler-sync
  why: labeler 5 takes only true or false for 'sync-labels'
  if: {with.sync-labels: \A\Z}
  remove: [with.sync-labels]

- at: 5
  code: labeler-dot
  why: "Globs in labeler 5 also match hidden files; set 'dot: false' to keep them out"
  unless: {with.dot: .}
  note: true
