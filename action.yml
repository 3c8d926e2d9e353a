name: upgrader
description: Upgrade CUDA, actions and other toolkits everywhere they are named, through to the backport
branding:
  icon: arrow-up-circle
  color: green

inputs:
  token:
    description: The token to work with. GITHUB_TOKEN cannot change files in .github/workflows.
    default: ${{ github.token }}
  app-id:
    description: A GitHub App's id. With private-key, the App takes the token's place.
  private-key:
    description: That App's private key.
  rule:
    description: Rules by id or inline (cuda@12.4), with spaces between. By default, all of them.
  mode:
    description: The mode of inline rules, such as add or drop. By default, replace.
  dry-run:
    description: Say what would be done, and do nothing.
    default: "false"
  offline:
    description: Look nothing up; use the bundled release data.
    default: "false"
  repositories:
    description: Work on these repositories (OWNER/NAME, with spaces between), not on this one.
  organisation:
    description: Work on all repositories of this organisation, not on this one.
  shared-rules:
    description: A folder of rules that apply to every repository.
  shard-size:
    description: Do no work; split the repositories into shards of this size, for the output `matrix`.
  shard:
    description: Work on one shard of the repositories, such as 2/8.
  python:
    description: The path of a Python 3.15 or later, for runners that setup-python does not support.

outputs:
  pull-requests:
    description: The addresses of the open upgrade and backport pull requests, as a JSON list.
    value: ${{ steps.upgrader.outputs.pull-requests }}
  findings:
    description: On a pull request, how many findings `check` has.
    value: ${{ steps.upgrader.outputs.findings }}
  matrix:
    description: With `shard-size`, a job matrix with the key `shard`.
    value: ${{ steps.upgrader.outputs.matrix }}
  report:
    description: The path of a file with the whole result as JSON.
    value: ${{ steps.upgrader.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.15"
        update-environment: false # later steps keep their own Python

    # Python's -I keeps the workspace, which may hold a pull request's files, off the import path.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
        SETUP_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Outside /opt/hostedtoolcache, as on self-hosted and container runners, setup-python's
        # builds do not find their own libpython: https://github.com/actions/setup-python/issues/871
        libraries=${LD_LIBRARY_PATH:-}
        if [ -n "$SETUP_PYTHON" ]; then
          libraries=$(dirname "$(dirname "$SETUP_PYTHON")")/lib${libraries:+:$libraries}
        fi
        export LD_LIBRARY_PATH=$libraries
        venv=$(mktemp -d "$RUNNER_TEMP/upgrader.XXXXXX")
        "$PYTHON" -I -m venv "$venv"
        python=$venv/bin/python
        [ -d "$venv/bin" ] || python=$venv/Scripts/python.exe
        pip=("$python" -I -m pip install --quiet --disable-pip-version-check --no-compile --no-deps)
        "${pip[@]}" --require-hashes --only-binary :all: -r "$GITHUB_ACTION_PATH/requirements/runtime.txt"
        "${pip[@]}" --no-index --no-build-isolation "$GITHUB_ACTION_PATH"
        printf 'python=%s\nlibraries=%s\n' "$python" "$libraries" >>"$GITHUB_OUTPUT"

    - id: upgrader
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        GITHUB_TOKEN: ${{ inputs.token }}
        UPGRADER_APP_ID: ${{ inputs.app-id }}
        UPGRADER_APP_PRIVATE_KEY: ${{ inputs.private-key }}
        INPUT_RULE: ${{ inputs.rule }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_OFFLINE: ${{ inputs.offline }}
        INPUT_REPOSITORIES: ${{ inputs.repositories }}
        INPUT_ORGANISATION: ${{ inputs.organisation }}
        INPUT_SHARED_RULES: ${{ inputs.shared-rules }}
        INPUT_SHARD_SIZE: ${{ inputs.shard-size }}
        INPUT_SHARD: ${{ inputs.shard }}
      run: '"$PYTHON" -I -X utf8 -m upgrader.cli.action'
