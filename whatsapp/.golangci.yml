version: "2"

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, lll, misspell, nolintlint, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [lll], path: '_test\.go$' }
      # A struct tag cannot be broken.
      - { linters: [lll], source: '`(\w+:"([^"\\]|\\.)*" ?)+`$' }
  settings:
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      ignore-rules: [cancelled]
    depguard:
      rules:
        public-only:
          deny:
            - { pkg: wicket.example/wicket/internal, desc: this module is built on the public packages alone }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
