name: upgrader

# Anyone can set off workflow_run and issue_comment, and the job has a token that can write.
# That is safe as long as it checks out only main and reads no artifact.
on:
  schedule:
    - cron: "23 5 * * *"
  workflow_dispatch:
    inputs:
      rule:
        description: A rule's id, or an upgrade such as cuda@12.4. Empty for all rules.
        type: string
      mode:
        description: What to do with an upgrade such as python@3.9
        type: choice
        options: [replace, add, rotate, drop, require]
        default: replace
      dry-run:
        description: Only say what would be done
        type: boolean
  # Backports. A fork's events have no token that could push: the next run takes them up.
  push:
    branches: ["main"]
  pull_request:
    types: [labeled, closed, edited]
  # Commands. Ticking a box edits a pull request, a comment or the dashboard.
  issue_comment:
    types: [created, edited]
  issues:
    types: [edited]
  # Verdicts, when one of these ends.
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows:
      - "CI"
      - "upgrader check"
    types: [completed]
    branches: ["upgrader/**"]

permissions: {}

jobs:
  upgrader:
    name: upgrader
    if: >-
      github.event_name == 'schedule'
      || github.event_name == 'workflow_dispatch'
      || github.actor != 'dependabot[bot]' && (
      github.event_name == 'push'
      || github.event.pull_request.head.repo.full_name == github.repository
      && (github.event.action != 'edited' && github.event.pull_request.state == 'closed'
      || contains(github.event.label.name, 'backport')
      || github.event.action == 'edited' && contains(github.event.pull_request.body, '[x] <!-- upgrader:box'))
      || github.event.issue.pull_request && (contains(github.event.comment.body, '[x] <!-- upgrader:box')
      || !startsWith(github.event.comment.body, '<!-- upgrader:')
      && (contains(github.event.comment.body, '/upgrader') || contains(github.event.comment.body, '/backport')))
      || github.event_name == 'issues' && github.event.sender.type != 'Bot'
      && contains(github.event.issue.body, '<!-- upgrader:dashboard')
      || github.event.workflow_run.head_repository.full_name == github.repository
      )
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # A waiting run may be replaced by a newer one, which does all that it would have done.
    # Only a manual run has inputs of its own, so it waits in no queue.
    concurrency:
      group: upgrader-${{ github.event_name == 'workflow_dispatch' && github.run_id || 'all' }}
    permissions:
      contents: write # push its branches
      pull-requests: write # open pull requests and comment on them
      issues: write # keep the dashboard
      actions: read # read runs and logs; the setting `reruns` needs write
      checks: read # give verdicts
      statuses: read # give verdicts
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: main
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] $/ would be the pull request's version
        with:
          # GITHUB_TOKEN cannot change workflows. For that, store an App's credentials or a token.
          app-id: ${{ vars.UPGRADER_APP_ID }}
          private-key: ${{ secrets.UPGRADER_APP_PRIVATE_KEY }}
          token: ${{ secrets.UPGRADER_TOKEN || github.token }}
          rule: ${{ inputs.rule }}
          mode: ${{ inputs.mode }}
          dry-run: ${{ inputs.dry-run }}
