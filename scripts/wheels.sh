#!/usr/bin/env bash
# Builds a wheel for each target in FOLDER, with the GPU runtime of that version if conda-forge has it.
# Usage: wheels.sh FOLDER WGPU_VERSION OS/ARCH...
set -euo pipefail

mkdir -p "$1"
folder=$(cd "$1" && pwd)
version=$2
shift 2
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# keep_runtime PREFIX TO takes the library, and its licences, which a conda client leaves in its cache.
keep_runtime() {
  local package
  package=$(python3 -c 'import json, sys; print(json.load(sys.stdin)["extracted_package_dir"])' <"$(echo "$1"/conda-meta/wgpu-native-*.json)")
  mkdir -p "$stage/runtime/bin"
  find "$package" -type f \( -name 'libwgpu_native.so' -o -name 'libwgpu_native.dylib' -o -name 'wgpu_native.dll' \) -exec cp {} "$stage/runtime/bin" \;
  ls "$stage"/runtime/bin/*wgpu_native* >/dev/null
  cp -R "$package/info/licenses" "$stage/runtime"
  mv "$stage/runtime" "$2"
}

# The client cannot tell what another system has.
export CONDA_OVERRIDE_OSX=12 CONDA_OVERRIDE_GLIBC=2.17

for target in "$@"; do
  platform=$(echo "$target" | sed 's|linux/arm64|linux/aarch64|; s|darwin|osx|; s|windows|win|; s|amd64|64|; s|/|-|')
  runtime=build/runtime-$version-$platform
  if [ ! -d "$runtime" ] && scripts/conda-forge.sh "$runtime.prefix" --no-deps --platform "$platform" "wgpu-native=$version" >&2; then
    keep_runtime "$runtime.prefix" "$runtime"
  fi
  rm -rf "$runtime".prefix*
  if [ -d "$runtime" ]; then
    python3 -B python/backend/wheels.py "$stage" "$target" "$runtime"
  else
    python3 -B python/backend/wheels.py "$stage" "$target"
    echo "That wheel has no GPU runtime, so its users run 'voxcast setup'." >&2
  fi
done
rm -f "$folder"/voxcast-*.whl
mv "$stage"/*.whl "$folder"
