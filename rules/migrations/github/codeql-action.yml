- code: codeql-versions
  why: the CodeQL steps of a job must be of one version
  together: {github/codeql-action: same}
  within: job
