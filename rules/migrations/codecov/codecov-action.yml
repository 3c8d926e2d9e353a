- at: 4
  code: codecov-token
  why: codecov-action 4 needs a token, except in pull requests from forks
  unless: {with.token: ., with.use_oidc: ., workflow: CODECOV_TOKEN}
  ask: "Store the token as a secret, and pass it as 'token: ${{ secrets.CODECOV_TOKEN }}'."

- at: 5
  code: codecov-inputs
  why: codecov-action 5 has new names for these inputs
  rename: {with.file: with.files, with.plugin: with.plugins}

- at: 5
  code: codecov-container
  why: Since version 5, codecov-action needs bash, curl, git and gpg in the job's container
  if: {job: '^\s*container:'}
  note: true
