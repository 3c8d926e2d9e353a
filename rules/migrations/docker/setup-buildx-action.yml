- at: 4
  code: buildx-config
  why: setup-buildx-action 4 has new names for these inputs
  rename:
    with.config: with.buildkitd-config
    with.config-inline: with.buildkitd-config-inline

- at: 4
  code: buildx-install
  why: setup-buildx-action 4 drops 'install', so 'docker build' no longer uses this builder
  if: {with.install: '^(?!false)'}
  ask: Remove the input, and set BUILDX_BUILDER to the step's 'name' output.

- at: 4
  code: buildx-install
  why: setup-buildx-action 4 drops 'install', which is off here
  if: {with.install: ^false$}
  remove: [with.install]
