version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - errorlint
    - nilerr
    - revive
    - unconvert
    - wastedassign
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: error-strings
        - name: indent-error-flow
        - name: receiver-naming
        - name: unreachable-code
        - name: unused-parameter
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
