# `walle update` looks for these archive and checksum names, so they must not change.
# docs/update.md lists the variables that this needs.
version: 2
project_name: walle

before:
  hooks:
    - go build -o build/walle ./cmd/walle
    - sh -ec 'for shell in bash zsh fish; do build/walle completion $shell > build/walle.$shell; done'
    - sh -ec 'build/walle man > build/walle.1; gzip -9nf build/walle.1'

builds:
  - main: ./cmd/walle
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    # A snapshot leaves the paths in, and so shares the cache of a plain `go build`.
    flags: ["-trimpath={{ not .IsSnapshot }}"]
    ldflags:
      - -s -w -X main.version={{ .Version }}
      - -X github.com/walle/walle/cmd/internal/setup/update.builtFeed={{ .Env.WALLE_FEED }}
      - -X github.com/walle/walle/cmd/internal/setup/update.builtKey={{ .Env.WALLE_PUBLIC_KEY }}
    mod_timestamp: "{{ .CommitTimestamp }}"

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot"

archives:
  - name_template: walle_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    formats: [tar.gz]
    files:
      - LICENSE
      - README.md
      - {src: build/walle.1.gz, dst: man/walle.1.gz}
      - {src: build/walle.*sh, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    file_name_template: walle_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    maintainer: The walle authors
    description: |-
      cron that heals
      It runs the jobs that are due, brings failed ones back when that is safe,
      and otherwise tells a person the real error, once.
    license: MIT
    section: admin
    suggests: [cron | systemd, git]
    contents:
      - {src: build/walle.bash, dst: /usr/share/bash-completion/completions/walle, file_info: &plain {mode: 0644}}
      - {src: build/walle.zsh, dst: /usr/share/zsh/vendor-completions/_walle, file_info: *plain}
      - {src: build/walle.fish, dst: /usr/share/fish/vendor_completions.d/walle.fish, file_info: *plain}
      - {src: build/walle.1.gz, dst: /usr/share/man/man1/walle.1.gz, file_info: *plain}
      - {src: LICENSE, dst: /usr/share/doc/walle/copyright, file_info: *plain}

checksum:
  name_template: walle_{{ .Version }}_checksums.txt
  algorithm: sha256

# Each signature is checked against the key that was built in. A release with the
# wrong one could never be updated from.
signs:
  - artifacts: all
    signature: ${artifact}.minisig
    cmd: sh
    args:
      - -ec
      - printenv WALLE_KEY_PASSWORD | minisign -S -s "{{ .Env.WALLE_KEY_FILE }}" -m "${artifact}"; minisign -V -P "{{ .Env.WALLE_PUBLIC_KEY }}" -m "${artifact}"

release:
  prerelease: auto
