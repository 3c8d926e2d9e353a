# Upgrades every repository of an organisation, in as many jobs as that takes.
# Copy it to .github/workflows/ of a private repository, and put the shared rules in upgrades/ there.
# Replace OWNER/upgrader and the zeros with the Action's repository and commit.
name: Upgrade the organisation

on:
  schedule:
    - cron: "37 3 * * *"
  workflow_dispatch:
    inputs:
      rule:
        description: A rule's id, or an upgrade such as cuda@12.4. Empty for all rules.
        type: string
      dry-run:
        description: Only say what would be done
        type: boolean

permissions: {}

concurrency:
  group: upgrade-${{ github.event_name == 'workflow_dispatch' && github.run_id || 'all' }}

jobs:
  split:
    name: Split into shards
    runs-on: ubuntu-latest
    timeout-minutes: 10
    outputs:
      matrix: ${{ steps.split.outputs.matrix }}
    steps:
      - id: split
        uses: OWNER/upgrader@0000000000000000000000000000000000000000
        with:
          app-id: ${{ vars.UPGRADER_APP_ID }}
          private-key: ${{ secrets.UPGRADER_APP_PRIVATE_KEY }}
          organisation: ${{ github.repository_owner }}
          shard-size: 200

  upgrade:
    name: Shard ${{ matrix.shard }}
    needs: split
    strategy:
      fail-fast: false
      max-parallel: 4 # the shards share the App's rate limit
      matrix: ${{ fromJSON(needs.split.outputs.matrix) }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read # the shared rules
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: OWNER/upgrader@0000000000000000000000000000000000000000
        with:
          app-id: ${{ vars.UPGRADER_APP_ID }}
          private-key: ${{ secrets.UPGRADER_APP_PRIVATE_KEY }}
          organisation: ${{ github.repository_owner }}
          shard: ${{ matrix.shard }}
          shared-rules: upgrades
          rule: ${{ inputs.rule }}
          dry-run: ${{ inputs.dry-run }}
