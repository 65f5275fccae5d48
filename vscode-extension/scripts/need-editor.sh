#!/bin/sh
# Installs code-server and Chromium, where they are missing. conda-forge has no Chromium.
set -eu
cd "$(dirname "$0")/.."
../.ci/need code-server code-server=4.114.0 code-server

if [ -n "${CHROMIUM:-}" ] || command -v chromium >/dev/null; then
  exit 0
elif [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
  apt-get -o DPkg::Lock::Timeout=300 update -qq
  apt-get -o DPkg::Lock::Timeout=300 install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
else
  npx playwright-core install chromium
fi
