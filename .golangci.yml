version: "2"

run:
  build-tags: [release]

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
    errcheck:
      exclude-functions:
        - (*wicket.example/wicket/internal/domaintest.Client).Fail
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      ignore-rules: [cancelled]
    # The layers of docs/architecture.md: imports run downward only.
    depguard:
      rules:
        below-cli:
          files: ["**/internal/console/**", "**/internal/doctor/**", "!$test"]
          deny:
            - { pkg: wicket.example/wicket/internal/cli$, desc: imports run downward only }
        app:
          files: ["**/internal/app/**", "!$test"]
          deny:
            - { pkg: wicket.example/wicket/internal/cli$, desc: imports run downward only }
            - { pkg: wicket.example/wicket/internal/console, desc: imports run downward only }
            - { pkg: wicket.example/wicket/internal/doctor, desc: imports run downward only }
        config:
          files: ["**/internal/config/**", "!$test"]
          deny:
            - { pkg: wicket.example/wicket/internal/cli$, desc: imports run downward only }
            - { pkg: wicket.example/wicket/internal/console, desc: imports run downward only }
            - { pkg: wicket.example/wicket/internal/doctor, desc: imports run downward only }
            - { pkg: wicket.example/wicket/internal/app, desc: imports run downward only }
        gate:
          files: ["**/internal/gate/**", "!$test"]
          list-mode: lax
          allow:
            - wicket.example/wicket$
            - wicket.example/wicket/internal/gate
            - wicket.example/wicket/internal/mcp
            - wicket.example/wicket/internal/clip
            - wicket.example/wicket/internal/envelope
            - wicket.example/wicket/internal/search/fusion
            - wicket.example/wicket/internal/search/tools
            - wicket.example/wicket/internal/search/words
          deny:
            - { pkg: wicket.example/wicket/, desc: "the gate knows no domain, step, store, tokenizer or embedding" }
            - { pkg: database/sql, desc: the gate knows no store }
            - { pkg: github.com/itchyny/gojq, desc: filtering is a step }
        light-steps:
          files: ["**/internal/step/audit/*.go", "**/internal/step/approval/*.go", "!$test"]
          deny:
            - { pkg: wicket.example/wicket/internal/storage, desc: package server uses these steps without SQL }
            - { pkg: wicket.example/wicket/internal/step/results, desc: package server uses these steps without jq }
        steps:
          files: ["**/internal/step/**", "**/internal/lock/**", "!$test"]
          list-mode: lax
          allow:
            - wicket.example/wicket$
            - wicket.example/wicket/internal/gate
            - wicket.example/wicket/internal/mcp
            - wicket.example/wicket/internal/clip
            - wicket.example/wicket/internal/envelope
            - wicket.example/wicket/internal/step
            - wicket.example/wicket/internal/worker
            - wicket.example/wicket/internal/search
            - wicket.example/wicket/internal/storage
          deny:
            - { pkg: wicket.example/wicket/, desc: a step knows no domain by name }
        domains:
          files: ["**/internal/workspace/**", "**/internal/model/**", "!$test"]
          list-mode: lax
          allow:
            - wicket.example/wicket$
            - wicket.example/wicket/internal/clip
            - wicket.example/wicket/internal/workspace
            - wicket.example/wicket/internal/model
            - wicket.example/wicket/internal/search
            - wicket.example/wicket/internal/storage
          deny:
            - { pkg: wicket.example/wicket/, desc: built-in domains know nothing of MCP or the gate }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
