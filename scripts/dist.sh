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

# copy_licences FROM TO
copy_licences() {
  local file
  while read -r file; do
    mkdir -p "$2"
    install -m 644 "$file" "$2"
  done < <(find -H "$1" -maxdepth 1 -type f ! -name '*.go' \
    \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \))
}

# gather_licences TO takes those of all that is linked in. A package, or a folder above it, may have its own.
gather_licences() {
  local packages module root package
  packages=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}|{{.Dir}}|{{$.Dir}}{{end}}{{end}}' ./cmd/...)
  while IFS='|' read -r module root package; do
    copy_licences "$root" "$1/$module"
    if [ ! -d "$1/$module" ]; then
      echo "$module has no licence file in $root, so it cannot be shipped." >&2
      exit 1
    fi
    while [ "$package" != "$root" ]; do
      copy_licences "$package" "$1/$module${package#"$root"}"
      package=${package%/*}
    done
  done <<<"$packages
$(go env GOVERSION)|$(go env GOROOT)|$(go env GOROOT)"
}

mkdir "$stage/done"
for target in "$@"; do
  export GOOS=${target%/*} GOARCH=${target#*/}
  tree=$stage/tree
  go build -buildvcs=auto -trimpath -ldflags='-s -w' -o "$tree/" ./cmd/...
  # Go stamps the version from git: a tag, or else the commit.
  version=$(go version -m "$tree"/voxcast* | awk '$1 == "mod" { gsub(/[()]/, "", $3); print $3 }')
  cp -R README.md LICENSE docs deploy "$tree"
  gather_licences "$tree/licenses"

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
