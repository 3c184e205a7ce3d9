# A tag is always built and packaged. It is published only once the repository
# variable PUBLISH_RELEASES is true; docs/update.md says what else that takes.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod}
      - uses: goreleaser/goreleaser-action@v6
        with: {version: v2.11.2, args: "release --clean --skip=publish,sign"}
        env: {WALLE_FEED: "", WALLE_PUBLIC_KEY: ""}

  publish:
    needs: build
    if: vars.PUBLISH_RELEASES == 'true'
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
    env:
      WALLE_FEED: ${{ github.api_url }}/repos/${{ github.repository }}/releases?per_page=100
      WALLE_PUBLIC_KEY: ${{ vars.MINISIGN_PUBLIC_KEY }}
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod, cache: false} # what is signed owes nothing to another run
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq minisign
      - name: Write the signing key
        run: umask 077 && printenv KEY > "$RUNNER_TEMP/minisign.key"
        env:
          KEY: ${{ secrets.MINISIGN_SECRET_KEY }}
      - uses: goreleaser/goreleaser-action@v6
        with: {version: v2.11.2, args: release --clean}
        env:
          GITHUB_TOKEN: ${{ github.token }} # made for this job, and ended with it
          WALLE_KEY_FILE: ${{ runner.temp }}/minisign.key
          WALLE_KEY_PASSWORD: ${{ secrets.MINISIGN_PASSWORD }}
