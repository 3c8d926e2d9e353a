- at: 2
  code: docker-build-rewrite
  why: build-push-action 2 does not log in, make tags or push by default, and builds from Git
  unless: {with.context: ., job: docker/login-action}
  ask: "Add docker/login-action, full 'tags', 'push: true' and 'context', as its UPGRADE.md shows."

- at: 2
  code: docker-build-inputs
  why: build-push-action 2 has new names for these inputs
  rename:
    with.path: with.context
    with.dockerfile: with.file
    with.always_pull: with.pull

- at: 4
  code: docker-provenance
  why: "Since version 4, build-push-action attaches provenance; set 'provenance: false' if a registry refuses it"
  if: {with.push: '^(?!false)'}
  unless: {with.provenance: .}
  note: true

- at: 6
  code: docker-build-record
  why: build-push-action 6 uploads a build record, on which a download of all artifacts fails
  unless: {workflow: DOCKER_BUILD_(RECORD_UPLOAD|SUMMARY|NO_SUMMARY)}
  procedure: build-record

- at: 7
  code: docker-build-retention
  why: build-push-action 7 calls this variable DOCKER_BUILD_RECORD_RETENTION_DAYS
  rename: {env.DOCKER_BUILD_EXPORT_RETENTION_DAYS: env.DOCKER_BUILD_RECORD_RETENTION_DAYS}

- at: 7
  code: docker-build-retention
  why: build-push-action 7 no longer reads DOCKER_BUILD_EXPORT_RETENTION_DAYS
  if: {workflow: '^ {2,6}DOCKER_BUILD_EXPORT_RETENTION_DAYS'}
  unless: {env.DOCKER_BUILD_RECORD_RETENTION_DAYS: .}
  ask: Rename it to DOCKER_BUILD_RECORD_RETENTION_DAYS.

- at: 7
  code: docker-build-summary
  why: build-push-action 7 no longer reads DOCKER_BUILD_NO_SUMMARY
  if: {workflow: DOCKER_BUILD_NO_SUMMARY}
  ask: "Replace it by 'DOCKER_BUILD_SUMMARY: false'."
