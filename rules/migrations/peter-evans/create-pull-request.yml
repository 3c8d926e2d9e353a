- at: 2
  code: pull-request-output
  why: create-pull-request 2 calls the output pr_number 'pull-request-number'
  if: {job: 'outputs\.pr_number'}
  ask: Rename it where it is read.

- at: 4
  code: pull-request-paths
  why: "create-pull-request 4 rejects 'add-paths: -A', which is its default"
  if: {with.add-paths: \A-A\Z}
  remove: [with.add-paths]

- at: 7
  code: pull-request-token
  why: create-pull-request 7 calls this input 'branch-token'
  rename: {with.git-token: with.branch-token}

- at: 7
  code: pull-request-number
  why: create-pull-request 7 no longer sets the variable PULL_REQUEST_NUMBER
  if: {job: '(env\.|\$\{?)PULL_REQUEST_NUMBER\b'}
  unless: {job: 'PULL_REQUEST_NUMBER[:=]'}
  ask: Read the step's output 'pull-request-number' instead.
