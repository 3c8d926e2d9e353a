- at: 3
  code: node-version-input
  why: setup-node 3 calls this input 'node-version'
  rename: {with.version: with.node-version}

- at: 5
  until: 6
  code: node-cache
  why: setup-node 5 turns caching on by itself, which fails if the package manager comes later
  if: {job: '\b(pnpm|corepack)\b'}
  unless: {with.cache: .}
  add: {with.package-manager-cache: false}

- at: 6
  code: node-always-auth
  why: setup-node 6 drops 'always-auth', which npm no longer reads
  remove: [with.always-auth]

- at: 7
  code: node-auth-token
  why: setup-node 7 no longer sets a dummy NODE_AUTH_TOKEN, without which Yarn 1 may fail
  if: {with.registry-url: ., job: '\byarn\b'}
  ask: Set NODE_AUTH_TOKEN for every step that runs Yarn.
