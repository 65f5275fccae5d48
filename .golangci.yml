version: "2"
run:
  build-tags: [live, stress, grep]
linters:
  default: standard
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
