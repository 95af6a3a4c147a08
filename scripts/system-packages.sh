#!/bin/sh
# Installs what the tests need from the system, if it is missing: a C compiler for the ABI test and the race detector, Node.js and Chromium.
set -eu

has() { command -v "$1" >/dev/null; }

missing=
# A compiler alone is not enough: Debian's gcc can be installed without the C library's headers.
echo '#include <stdlib.h>' | cc -E - >/dev/null 2>&1 || missing="gcc libc6-dev"
has node || missing="$missing nodejs"
has "${VOXCAST_CHROMIUM:-chromium}" || missing="$missing chromium"
[ -n "$missing" ] || exit 0

if ! has apt-get; then
  echo "Install your system's equivalent of: $missing. The tests need a C compiler; without Node.js and Chromium, the page's are skipped." >&2
  case $missing in gcc*) exit 1 ;; *) exit 0 ;; esac
fi
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing with apt-get: $missing"
$sudo apt-get update -qq
# shellcheck disable=SC2086 # one word a package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
