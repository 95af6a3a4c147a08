version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - errorlint
  exclusions:
    rules:
      # These structs mirror C's, so they hold fields that only the library reads.
      - path: internal/compute/wgpu/abi\.go
        linters: [unused]
        text: ^field
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
