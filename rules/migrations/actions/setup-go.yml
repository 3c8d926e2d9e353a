- at: 2
  code: go-version-input
  why: setup-go 2 calls this input 'go-version'
  rename: {with.version: with.go-version}

- at: 3
  code: go-stable
  why: setup-go 3 drops 'stable', and takes a pre-release from the version alone
  remove: [with.stable]

- at: 4
  code: go-cache
  why: "setup-go 4 caches by itself; set 'cache: false' where a job has its own cache step"
  if: {job: actions/cache}
  unless: {with.cache: .}
  note: true

- at: 6
  code: go-toolchain
  why: setup-go 6 sets GOTOOLCHAIN=local, so Go no longer fetches a newer Go
  unless: {workflow: 'GOTOOLCHAIN\W+local'}
  procedure: go-toolchain
