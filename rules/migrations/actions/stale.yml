- at: 2
  code: stale-labels
  why: stale 2 takes a list of exempt labels
  rename:
    with.exempt-issue-label: with.exempt-issue-labels
    with.exempt-pr-label: with.exempt-pr-labels

- at: 6
  code: stale-close-reason
  why: "Since version 6, stale closes issues as not planned; 'close-issue-reason: completed' undoes that"
  unless: {with.close-issue-reason: .}
  note: true
