version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, intrange, misspell, modernize, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprintf, fmt.Fprintln, fmt.Fprint, io.WriteString]
    misspell:
      ignore-rules: [cancelled, cancelling, ect] # ECT is a time zone
  exclusions:
    presets: [std-error-handling]
    rules:
      # Only io.EOF itself is the end. An error that wraps it is a fault.
      - linters: [errorlint]
        source: '[=!]= io\.EOF'
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
