name: Refresh the catalog

on:
  schedule:
    - cron: "41 4 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: refresh

jobs:
  refresh:
    name: Look up new releases
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write # push the branch
      pull-requests: write # propose it
    env:
      BRANCH: refresh-catalog
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version-file: .python-version
      - run: "python -m pip install --no-deps --require-hashes --only-binary=:all: -r requirements/runtime.txt"
      - run: python -m upgrader.catalog.live.refresh
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - name: Open a pull request, unless last week's still waits
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git diff --quiet && exit
          waiting=$(gh api "repos/$GITHUB_REPOSITORY/pulls?head=$GITHUB_REPOSITORY_OWNER:$BRANCH" --jq length)
          [ "$waiting" = 0 ] || exit 0
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git switch --create "$BRANCH"
          git commit --message "Refresh the catalog" rules/releases
          gh auth setup-git
          git push --force origin "$BRANCH"
          gh pr create --head "$BRANCH" --title "Refresh the catalog" \
            --body "Releases that their sources now list. Nothing was removed."
