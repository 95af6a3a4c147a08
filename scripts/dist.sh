#!/usr/bin/env bash
# Builds an archive for each target, and their SHA-256 sums, in FOLDER.
# Usage: dist.sh FOLDER OS/ARCH...
set -euo pipefail

mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
export CGO_ENABLED=0

mkdir "$stage/done"
for target in "$@"; do
  export GOOS=${target%/*} GOARCH=${target#*/}
  tree=$stage/tree
  go build -buildvcs=auto -trimpath -ldflags='-s -w' -o "$tree/" ./cmd/...
  # Go stamps the version from git: a tag, or else the commit.
  version=$(go version -m "$tree"/voxcast* | awk '$1 == "mod" { gsub(/[()]/, "", $3); print $3 }')
  cp -R README.md CHANGELOG.md LICENSE api.txt docs deploy "$tree"
  python3 -B python/backend/licences.py "$tree/licenses"

  name=voxcast-$version-$GOOS-$GOARCH
  mv "$tree" "$stage/$name"
  if [ "$GOOS" = windows ]; then
    (cd "$stage" && zip -qrX "done/$name.zip" "$name")
  else
    tar -C "$stage" --numeric-owner -czf "$stage/done/$name.tar.gz" "$name"
  fi
  echo "$name"
done

cd "$stage/done"
if command -v sha256sum >/dev/null; then sha256sum voxcast-*; else shasum -a 256 voxcast-*; fi >SHA256SUMS
rm -f "$folder"/voxcast-*.tar.gz "$folder"/voxcast-*.zip
mv ./* "$folder"
