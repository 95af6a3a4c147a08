#!/bin/sh
# Installs what the tests need from the system, if it is missing: a C compiler for the ABI test, and Chromium.
set -eu

has() { command -v "$1" >/dev/null; }

missing=
has cc || missing="gcc libc6-dev"
has "${VOXCAST_CHROMIUM:-chromium}" || missing="$missing chromium"
[ -n "$missing" ] || exit 0

if ! has apt-get; then
  echo "Install your system's equivalent of: $missing. Until then, the tests that need it are skipped." >&2
  exit 0
fi
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing with apt-get: $missing"
$sudo apt-get update -qq
# shellcheck disable=SC2086 # one word a package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
