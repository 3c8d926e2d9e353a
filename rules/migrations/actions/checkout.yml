- at: 2
  code: checkout-history
  why: checkout 2 fetches one commit and no tags, and this job reads the history
  if: {job: 'git (describe|log|rev-list|merge-base|tag)\b|setuptools.scm|versioneer'}
  unless: {job: --unshallow}
  add: {with.fetch-depth: 0}

- at: 2
  code: checkout-path
  why: checkout 2 takes 'path' as relative to the workspace, not to the folder above it
  if: {with.path: .}
  ask: Check the folders that later steps use.

- at: 6
  code: checkout-credentials
  why: checkout 6 stores its token so that create-pull-request before 7.0.9 sends it twice
  unless: {with.persist-credentials: ^false$}
  together: {peter-evans/create-pull-request: 7.0.9}
  within: job

- at: [2.8, 3.7, 4.4, 5.1, 6.1, 7]
  code: checkout-fork
  why: checkout now refuses a fork's code under pull_request_target and workflow_run
  if:
    on: pull_request_target|workflow_run
    with: 'head[._](sha|commit|repo)|merge_commit_sha|refs/pull/'
  unless: {with.allow-unsafe-pr-checkout: .}
  ask: "If the job never runs that code, set 'allow-unsafe-pr-checkout: true'."
