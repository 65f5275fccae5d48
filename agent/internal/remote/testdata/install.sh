#!/bin/sh
# Installs into .tools/counterparts what the tests with the tag live talk to. Needs npm, and Python 3.10 or later.
set -eu
tools=$(cd "$(dirname "$0")/../../../.." && pwd)/.tools/counterparts
mkdir -p "$tools"
npm install --silent --ignore-scripts --prefix "$tools" @modelcontextprotocol/server-everything@2026.8.31
python3 -m venv "$tools/venv"
"$tools/venv/bin/pip" install --quiet 'a2a-sdk[http-server]==1.4.1' uvicorn==0.58.0
