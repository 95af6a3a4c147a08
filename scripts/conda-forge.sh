#!/bin/sh
# Unpacks conda-forge packages into a folder that appears whole or not at all.
# Usage: conda-forge.sh FOLDER [--no-deps] PACKAGE...
set -eu

folder=$PWD/$1
shift
for client in micromamba mamba conda; do
  command -v "$client" >/dev/null || continue
  rm -rf "$folder.partial"
  "$client" create --yes --quiet --prefix "$folder.partial" --override-channels --channel conda-forge "$@"
  exec mv "$folder.partial" "$folder"
done
echo "Tests and lint need packages from conda-forge ($*), but no micromamba, mamba or conda is on PATH." >&2
echo "Install micromamba (one file, no root needed; 'brew install micromamba' on macOS) or Miniforge, then try again." >&2
exit 1
