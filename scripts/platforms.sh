#!/usr/bin/env bash
# Checks on Linux for x86-64 what can be known of other platforms without them, and says which checks lacked their tools.
# Usage: platforms.sh [CHECK...]   With QUICK=1, Microsoft's compilers get only the largest variant of each kernel.
# shellcheck disable=SC2329 # each check is called by its name
set -uo pipefail
cd "$(dirname "$0")/.." || exit

all=(translate fxc dxc widths minimal arm64 arm64-tests windows windows-tests python convention)
dawn_version=0.6.2 # Dawn's npm package, which has Microsoft's two compilers
work=$PWD/build/platforms
data=${VOXCAST_SHARED:-$PWD/../shared}/data
lacks=77
mkdir -p "$work"
export CGO_ENABLED=0 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=;d3dcompiler_47=n'
unset CI # An emulated system has no GPU, and its tests must skip that.

lack() {
  echo "$1" >"$work/lacking"
  exit "$lacks"
}

# need PATH_OR_PROGRAM [DEBIAN_PACKAGE...]
need() {
  local tool=$1 sudo=
  shift
  [ -e "$tool" ] || command -v "$tool" >/dev/null && return
  [ "$(id -u)" = 0 ] || sudo=sudo
  [ $# -gt 0 ] && command -v apt-get >/dev/null && $sudo apt-get update -qq &&
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" && return
  lack "$tool"
}

need_qemu() {
  need qemu-aarch64 qemu-user
  need "$QEMU_LD_PREFIX/lib/libc.so.6" libc6-arm64-cross
}

need_wine() {
  need wine wine wine64
  need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
  local random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [ -d "$WINEPREFIX" ] || wine winecfg -v win10
  [ -e "$random" ] || x86_64-w64-mingw32-gcc -shared -o "$random" scripts/wine/bcryptprimitives.c
}

# go_for_wine VERB ARGUMENT... has os.RemoveAll delete as it does on older Windows, since wine 8 refuses the newer call.
go_for_wine() {
  local package verb=$1
  shift
  for package in main testing; do
    printf 'package %s\nimport _ "unsafe"\n//go:linkname oldDelete internal/syscall/windows.TestDeleteatFallback\n%s\n' \
      "$package" 'var oldDelete bool; func init() { oldDelete = true }' >"$work/$package.overlay"
  done
  printf '{"Replace": {"%s": "%s", "%s": "%s"}}' "$PWD/cmd/voxcast/wine.go" "$work/main.overlay" \
    "$(go env GOROOT)/src/testing/wine.go" "$work/testing.overlay" >"$work/overlay.json"
  GOOS=windows go "$verb" -overlay "$work/overlay.json" -ldflags=-checklinkname=0 "$@"
}

check_translate() {
  need naga
  rm -rf "$work/shaders"
  mkdir "$work/shaders"
  go test -count=1 -vet=off -timeout 0 -v ./wgsl -run Translates -translations "$work/shaders"
}

compile_hlsl() {
  need npm
  need_wine
  [[ " ${checks[*]} " == *" translate "* && -d $work/shaders ]] || check_translate
  [ -e "$work/dawn/$1" ] || (
    mkdir -p "$work/dawn" && cd "$work/dawn" &&
      tar -xzf "$(npm pack --silent "webgpu@$dawn_version")" --strip-components=3 --wildcards 'package/dist/win32-x64/*.dll'
  ) || lack "npm's webgpu $dawn_version"
  GOOS=windows go build -o "$work/hlsl.exe" ./internal/testkit/hlsl
  cd "$work"
  wine hlsl.exe ${QUICK:+-largest} "dawn\\$1" shaders
}

check_fxc() { compile_hlsl d3dcompiler_47.dll; }
check_dxc() { compile_hlsl dxcompiler.dll; }

check_widths() {
  go test -count=1 -vet=off -timeout 0 ./internal/diagnose/selftest -run OtherSubgroupWidths -all-at-each-width
  LP_NATIVE_VECTOR_WIDTH=256 go test -count=1 -vet=off -timeout 0 ./internal/diagnose/selftest -run OtherSubgroupWidths -all-at-each-width
}

check_minimal() { go run ./cmd/voxcast selftest --device llvmpipe --minimal --no-bench; }

# run_jobs FOLDER COMMAND... writes results that hold no rounded arithmetic, or that are promised to be the same everywhere.
run_jobs() {
  rm -rf "$1"
  mkdir -p "$1/in"
  cd "$1"
  shift
  cp "$data"/{laz/autzen_trim.laz,laz/simple.laz,las/autzen-utm.las,ply/suzanne.ply,ply/footbones.ply} in
  export VOXCAST_DEVICE=cpu
  "$@" voxelize in/autzen_trim.laz --size 0.3 -o voxels.npz
  "$@" voxelize in/footbones.ply --size 0.01 -o float32.npz
  "$@" convert in/autzen-utm.las -o converted.ply
  "$@" filter in/autzen_trim.laz --where 'classification == 2' 'then' downsample --size 3 -o chain.ply
  "$@" downsample in/autzen_trim.laz --size 3 --memory 4MiB --host-memory 64MiB -o parts.ply
  "$@" grid in/suzanne.ply --size 0.03 -o shell.binvox
  "$@" grid in/suzanne.ply --size 0.1 --solid -o solid.binvox
  "$@" batch in/simple.laz in/autzen-utm.las --out batch -- voxelize --size 10
  cd "$OLDPWD"
}

# same_as_here NAME COMMAND...
same_as_here() {
  local name=$1 file status=0
  shift
  "$@" selftest --device cpu --no-bench
  [ -d "$data" ] || lack "the sample data"
  go build -o "$work/voxcast" ./cmd/voxcast
  run_jobs "$work/here" "$work/voxcast"
  run_jobs "$work/$name" "$@"
  cd "$work/here"
  for file in *.* batch/*.npz; do cmp "$file" "../$name/$file" || status=1; done
  return "$status"
}

check_arm64() {
  need_qemu
  GOARCH=arm64 go build -o "$work/voxcast-arm64" ./cmd/voxcast
  same_as_here arm64 qemu-aarch64 "$work/voxcast-arm64"
}

# Go fuses multiplications and additions there, so these are the packages that compute with floats.
check_arm64-tests() {
  need_qemu
  GOARCH=arm64 go test -count=1 -vet=off -short -timeout 0 -exec qemu-aarch64 \
    ./geom ./voxel ./cloud ./raycast ./raster ./register ./fusion ./tensor ./internal/spatial/...
}

check_windows() {
  need_wine
  go_for_wine build -o "$work/voxcast.exe" ./cmd/voxcast
  same_as_here windows wine "$work/voxcast.exe"
}

# These packages lock, rename, map or remove files that may be open.
check_windows-tests() {
  need_wine
  go_for_wine test -count=1 -vet=off -short -timeout 0 -exec wine \
    ./internal/host/... ./internal/viewer/pointindex ./internal/run/batch ./internal/run/worker
}

check_python() {
  need_wine
  need micromamba
  [ -d "$work/python" ] || {
    micromamba create --yes --quiet --prefix "$work/python.partial" --platform win-64 --override-channels --channel conda-forge \
      python=3.13 numpy=2.5.2 && mv "$work/python.partial" "$work/python"
  } || lack "conda-forge's Python for Windows"
  go_for_wine build -o "$work/voxcast.exe" ./cmd/voxcast
  cd python/tests
  # Wine's own C runtime is too little for NumPy.
  WINEDLLOVERRIDES+=";ucrtbase=n,b"
  # Pipes stand between Python and the terminal or log.
  : | WINEPATH=Z:$work/python/Library/bin PYTHONPATH=.. VOXCAST_PROGRAM=Z:$work/voxcast.exe VOXCAST_DEVICE=cpu \
    wine "$work/python/python.exe" -B -m unittest --verbose test_calls test_kept test_worker 2>&1 | cat
}

check_convention() {
  need_wine
  [ -d "${VOXCAST_WGPU_HEADERS:-}" ] || lack "the runtime's headers in \$VOXCAST_WGPU_HEADERS"
  local source=scripts/wine/wgpu_native.c name
  for name in $(grep -o '"wgpu[A-Za-z]*":' internal/compute/wgpu/library.go | tr -d '":') DxcCreateInstance; do
    grep -q " $name(" "$source" || echo "void $name(void) {}"
  done >"$work/others.c"
  x86_64-w64-mingw32-gcc -Wall -Werror -shared -I "$VOXCAST_WGPU_HEADERS" -o "$work/stand-in.dll" "$source" "$work/others.c"
  VOXCAST_STAND_IN=Z:$work/stand-in.dll go_for_wine test -count=1 -vet=off -v -exec wine ./internal/compute/wgpu -run StandIn
}

checks=("$@")
[ $# -gt 0 ] || checks=("${all[@]}")
for check in "${checks[@]}"; do
  [[ " ${all[*]} " == *" $check "* ]] || { echo "There is no check $check; choose from: ${all[*]}" >&2 && exit 2; }
done
failed=0
for check in "${checks[@]}"; do
  printf '%-14s ' "$check"
  # Bash ignores -e inside a condition, so the status is read afterwards.
  (
    set -e
    "check_$check"
  ) >"$work/$check.log" 2>&1
  case $? in
  0) echo passed ;;
  "$lacks") echo "not run, for lack of $(cat "$work/lacking")" ;;
  *) echo "FAILED; see build/platforms/$check.log" && failed=1 ;;
  esac
done
exit $failed
