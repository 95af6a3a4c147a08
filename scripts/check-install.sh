#!/usr/bin/env bash
# Uses Voxcast from outside the checkout, as its users get it: from this machine's archive, by `go install`
# in a clone, and as a library in the README's example. It checks what is committed. Needs Linux, git and curl.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
# shellcheck disable=SC2046 # no word, or the viewer's id
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$work"' EXIT
cd "$work"
# With -trimpath, Go's cache serves a clone at any path.
export CGO_ENABLED=0 GOFLAGS=-trimpath VOXCAST_DEVICE=cpu

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

# check_viewer COMMAND...
check_viewer() {
  : >viewer.out
  "$@" scan.xyz --no-open --listen 127.0.0.1:0 >viewer.out &
  local viewer=$! url script
  until url=$(grep -om1 'http://127[^ ]*' viewer.out); do
    kill -0 $viewer || fail "$* ended without a URL"
    sleep 0.1
  done
  script=$(curl -fsS --noproxy '*' "$url" | sed -n 's/.*<script.* src="\([^"]*\)".*/\1/p')
  curl -fsS --noproxy '*' "$url$script" | cmp - <(git -C "$root" show "$commit:web/static/$script") || fail "$* does not serve the page's script"
  kill $viewer
  wait $viewer || fail "$* did not stop cleanly"
}

# check_programs FOLDER
check_programs() {
  for program in voxcast viewer; do
    [[ $("$1/$program" --version) =~ ^voxcast\ v[^\ ]*($commit|$tag)\  ]] || fail "$1/$program does not know its version"
  done
  rm -f voxels.npz
  [[ $("$1/voxcast" voxelize scan.xyz --size 1 -o voxels.npz --json) =~ \"voxels\":\ ?2[^0-9] && -s voxels.npz ]] ||
    fail "$1/voxcast does not find 2 voxels"
  check_viewer "$1/voxcast" view
  check_viewer "$1/viewer"
  echo "ok: $1"
}

printf '0 0 0\n0.5 0 0\n2.5 0 0\n' >scan.xyz
git clone --quiet "file://$root" clone
commit=$(git -C clone rev-parse --short=12 HEAD)
tag=$(git -C clone describe --tags --always | cut -c2-)

make -s -C clone dist TARGETS="linux/$(go env GOARCH)"
(cd clone/dist && sha256sum --quiet --check SHA256SUMS)
mkdir archive
tar -xzf clone/dist/*.tar.gz -C archive --strip-components=1
for file in README.md CHANGELOG.md LICENSE api.txt docs/reference/batch.md deploy/batch.sbatch 'licenses/go1*/LICENSE'; do
  compgen -G "archive/$file" >/dev/null || fail "the archive lacks $file"
done
for module in $(go version -m archive/voxcast | awk '$1 == "dep" { print $2 "@" $3 }'); do
  [ -d "archive/licenses/$module" ] || fail "the archive lacks the licence of $module"
done

GOBIN=$work/installed go -C clone install ./cmd/...

mkdir example
# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^```go$/,/^```$/{/^```/!p}' clone/README.md >example/main.go
(
  cd example
  module=$(go -C ../clone list -m)
  go mod init example 2>/dev/null
  go mod edit -require "$module@v0.0.0" -replace "$module=../clone"
  got=$(go run -mod=mod .)
  want=$(sed -n 's|.*// prints ||p' main.go)
  [[ -n $want && $got = "$want" ]] || fail "the README's example prints '$got', not '$want'"
  echo "ok: the README's example"
)

# The programs must need nothing of the source.
rm -rf clone
check_programs archive
check_programs installed
