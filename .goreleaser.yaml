version: 2
project_name: wicket

before:
  hooks:
    - sh -c ".github/notices > THIRD_PARTY_NOTICES.txt"

builds:
  - main: ./cmd/wicket
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X {{ .ModulePath }}/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "wicket_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, THIRD_PARTY_NOTICES.txt, README.md, CHANGELOG.md, SECURITY.md, CONTRIBUTING.md, docs, examples, whatsapp/README.md]

checksum:
  name_template: checksums.txt

# CHANGELOG.md is written by hand.
changelog:
  disable: true

release:
  draft: true
