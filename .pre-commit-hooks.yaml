- id: upgrader-check
  name: upgrader check
  description: Find what the commit's upgrades left behind, and the contradictions that it brings.
  entry: upgrader check --offline --since HEAD
  language: python
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: upgrader-check-all
  name: upgrader check (whole tree)
  description: Find versions that contradict each other anywhere in the repository.
  entry: upgrader check --offline
  language: python
  pass_filenames: false
