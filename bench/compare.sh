#!/usr/bin/env bash
# Runs workloads through Voxcast and through a baseline on the same input, fails if their outputs differ, and prints
# the ratios. Needs python3, and:
#
#   terrain-N  nvcc, for the CUDA baseline
#   torus      g++, and Embree 4 in the system's folders or in include/ and lib/ of $EMBREE_PREFIX
#   occupancy  g++, and OctoMap in the system's folders or in include/ and lib/ of $OCTOMAP_PREFIX
#
#   bench/compare.sh [WORKLOAD...] [-- FLAG...]
#
# FLAGs go to `voxcast bench`, for example --minimal. $VOXCAST names a built voxcast; without it, Go builds one.
set -euo pipefail

bench=$(cd "$(dirname "$0")" && pwd)
workloads=()
while (($#)) && [[ $1 != -- ]]; do
  if [[ $1 != terrain-* && $1 != torus && $1 != occupancy ]]; then
    echo "compare.sh: $1 has no baseline; name torus, occupancy, or terrain workloads such as terrain-10M" >&2
    exit 2
  fi
  workloads+=("$1")
  shift
done
(($#)) && shift
((${#workloads[@]})) || workloads=(terrain-1M terrain-10M terrain-100M)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [[ ${workloads[*]} == *terrain-* ]]; then
  nvcc -O3 -std=c++17 -arch=native -o "$scratch/cuda" "$bench/voxelize.cu"
fi
if [[ ${workloads[*]} == *torus* ]]; then
  embree=$(cd "${EMBREE_PREFIX:-/usr}" && pwd)
  g++ -O3 -std=c++20 -march=native -fno-math-errno -pthread -o "$scratch/embree" "$bench/embree.cpp" \
    -I"$embree/include" -L"$embree/lib" -Wl,--disable-new-dtags,-rpath,"$embree/lib" -lembree4
fi
if [[ ${workloads[*]} == *occupancy* ]]; then
  octomap=$(cd "${OCTOMAP_PREFIX:-/usr}" && pwd)
  g++ -O3 -DNDEBUG -std=c++17 -march=native -o "$scratch/octomap" "$bench/octomap.cpp" \
    -isystem "$octomap/include" -L"$octomap/lib" -Wl,--disable-new-dtags,-rpath,"$octomap/lib" -loctomap -loctomath
fi
if [[ -z ${VOXCAST:-} ]]; then
  VOXCAST=$scratch/voxcast
  go build -C "$bench/.." -o "$VOXCAST" ./cmd/voxcast
fi

input=$scratch/input
for workload in "${workloads[@]}"; do
  "$VOXCAST" bench "$workload" --device "${VOXCAST_DEVICE:-gpu}" --json --save-input "$input" "$@" >"$scratch/voxcast.json"
  if [[ $workload == torus ]]; then
    python3 -m zipfile -e "$input/torus.npz" "$input"
    "$scratch/embree" "$input" >"$scratch/peer.json"
  elif [[ $workload == occupancy ]]; then
    python3 -m zipfile -e "$input/occupancy.npz" "$input"
    "$VOXCAST" occupancy "$input"/scan_*.npy --poses "$input/poses.npy" --size 0.1 -o "$input/map.npz" \
      --device "${VOXCAST_DEVICE:-gpu}" "$@" >/dev/null
    python3 -m zipfile -e "$input/map.npz" "$input"
    "$scratch/octomap" "$input" >"$scratch/peer.json"
  else
    "$scratch/cuda" "$input/$workload.npy" >"$scratch/peer.json"
  fi
  rm -r "$input"
  python3 "$bench/ratios.py" "$scratch/voxcast.json" "$scratch/peer.json"
done
