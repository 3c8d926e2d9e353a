name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: release-${{ github.ref }}

jobs:
  build:
    name: Test and build
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version-file: .python-version
      - run: "python -m pip install --no-deps --require-hashes --only-binary=:all: -r requirements/dev.txt"
      - run: python -m pip install --no-deps --no-index --no-build-isolation -e .
      - run: python -m pip check
      - name: The tag must be the package's version
        run: test "$(upgrader --version)" = "upgrader ${GITHUB_REF_NAME#v}"
      - run: python -m pytest -n auto
      - run: python -m hatchling build
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  publish:
    name: Publish and move the major tag
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # make the release and move the tag
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist/
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
      - name: Move the major tag, unless a newer release has it
        run: |
          major=${GITHUB_REF_NAME%%.*}
          tags=$(gh api "repos/$GH_REPO/git/matching-refs/tags/$major" --jq '.[].ref[10:]')
          newest=$(grep -Ex "$major\.[0-9]+\.[0-9]+" <<<"$tags" | sort -V | tail -n 1)
          if [ "$newest" != "$GITHUB_REF_NAME" ]; then
            echo "$major stays at $newest"
          elif grep -qx "$major" <<<"$tags"; then
            gh api -X PATCH "repos/$GH_REPO/git/refs/tags/$major" -f sha="$GITHUB_SHA" -F force=true
          else
            gh api "repos/$GH_REPO/git/refs" -f ref="refs/tags/$major" -f sha="$GITHUB_SHA"
          fi
