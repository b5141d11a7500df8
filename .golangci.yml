version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    errcheck:
      # Closing what was only read, or what is being abandoned, has nothing to report.
      exclude-functions:
        - (*os.File).Close
        - (net.Conn).Close
        - (*github.com/chzyer/readline.Instance).Close
        - (*github.com/etctl/etctl/repl/remote.Server).Close
        - os.RemoveAll
    nolintlint:
      require-explanation: true
      require-specific: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
