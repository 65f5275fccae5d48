name: tools
description: Installs Go and Node.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: '1.26'
    - uses: actions/setup-node@v5
      with:
        node-version: 22
