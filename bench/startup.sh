#!/usr/bin/env bash
# Times whole small commands on a device: with an empty shader cache, again, and after `voxcast setup` has filled an
# empty one. The caches are temporary folders, given to NVIDIA's and Mesa's drivers by their own variables.
#
#   bench/startup.sh [DEVICE]     the default is gpu
#
# $VOXCAST names a built voxcast; without it, Go builds one. Setup installs the runtime if that is missing, from
# $VOXCAST_WGPU_LIB if that is set.
set -euo pipefail

device=${1:-gpu}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
voxcast=${VOXCAST:-$scratch/voxcast}
[[ -n ${VOXCAST:-} ]] || go build -C "$(dirname "$0")/.." -o "$voxcast" ./cmd/voxcast

awk 'BEGIN {
  print "ply\nformat ascii 1.0\nelement vertex 40000\nproperty double x\nproperty double y\nproperty double z\nend_header"
  for (i = 0; i < 40000; i++) print i % 200, int(i / 200), 9 * sin(i % 200 / 20)
}' >"$scratch/hills.ply"

# NVIDIA's driver caches nothing in a folder that does not exist.
empty_cache() {
  MESA_SHADER_CACHE_DIR=$(mktemp -d "$scratch/cache.XXXXXX")
  export MESA_SHADER_CACHE_DIR __GL_SHADER_DISK_CACHE_PATH=$MESA_SHADER_CACHE_DIR __GL_SHADER_DISK_CACHE=1 MESA_SHADER_CACHE_DISABLE=false
}

# seconds prints the wall time of a command of voxcast.
seconds() {
  local TIMEFORMAT=%2R
  { time "$voxcast" "$@" >"$scratch/log" 2>&1; } 2>&1 || { cat "$scratch/log" >&2 && return 1; }
}

job() {
  local output=()
  [[ $1 != render ]] || output=(--image 160x90 -o "$scratch/hills.png")
  seconds "$1" "$scratch/hills.ply" --size 1 --device "$2" "${output[@]}"
}

setup() { seconds setup --device "$device" ${VOXCAST_WGPU_LIB:+--from "$VOXCAST_WGPU_LIB"}; }

row() { printf '%-10s %8s %8s %12s %8s\n' "$@"; }

empty_cache
filled=$MESA_SHADER_CACHE_DIR
cold_setup=$(setup)
warm_setup=$(setup)
sed -n 's/^Ready on /Seconds, for 40,000 points on /p' "$scratch/log"
row "" cold warm "after setup" cpu
row setup "$cold_setup" "$warm_setup"
for command in voxelize render; do
  after_setup=$(MESA_SHADER_CACHE_DIR=$filled __GL_SHADER_DISK_CACHE_PATH=$filled job $command "$device")
  empty_cache
  cold=$(job $command "$device")
  warm=$(job $command "$device")
  on_cpu=$(job $command cpu)
  row $command "$cold" "$warm" "$after_setup" "$on_cpu"
done
