#!/usr/bin/env bash
# Runs terrain workloads through Voxcast and through the CUDA baseline on the same points, fails if their outputs
# differ, and prints the ratios of their times. Needs nvcc and python3.
#
#   bench/compare.sh [WORKLOAD...] [-- FLAG...]
#
# FLAGs go to `voxcast bench`, for example --minimal. $VOXCAST names a built voxcast; without it, Go builds one.
set -euo pipefail

bench=$(cd "$(dirname "$0")" && pwd)
workloads=()
while (($#)) && [[ $1 != -- ]]; do
  if [[ $1 != terrain-* ]]; then
    echo "compare.sh: $1 has no CUDA baseline; name terrain workloads, such as terrain-10M" >&2
    exit 2
  fi
  workloads+=("$1")
  shift
done
(($#)) && shift
((${#workloads[@]})) || workloads=(terrain-1M terrain-10M terrain-100M)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

nvcc -O3 -std=c++17 -arch=native -o "$scratch/baseline" "$bench/voxelize.cu"
if [[ -z ${VOXCAST:-} ]]; then
  VOXCAST=$scratch/voxcast
  go build -C "$bench/.." -o "$VOXCAST" ./cmd/voxcast
fi

for workload in "${workloads[@]}"; do
  "$VOXCAST" bench "$workload" --device "${VOXCAST_DEVICE:-gpu}" --json --save-input "$scratch" "$@" >"$scratch/voxcast.json"
  "$scratch/baseline" "$scratch/$workload.npy" >"$scratch/cuda.json"
  rm "$scratch/$workload.npy"
  python3 "$bench/ratios.py" "$scratch/voxcast.json" "$scratch/cuda.json"
done
