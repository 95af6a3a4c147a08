#!/usr/bin/env bash
# Runs workloads through Voxcast and through a baseline on the same input, fails if their outputs differ, and prints
# the ratios. Needs python3, and:
#
#   terrain-N, frames  nvcc, for the CUDA baselines
#   downsample-N       Open3D in that python3
#   torus              g++, and Embree 4 in the system's folders or in include/ and lib/ of $EMBREE_PREFIX
#   occupancy          g++, and OctoMap in the system's folders or in include/ and lib/ of $OCTOMAP_PREFIX
#
#   bench/compare.sh [WORKLOAD...] [-- FLAG...]
#
# FLAGs go to `voxcast bench`, for example --minimal. $VOXCAST names a built voxcast; without it, Go builds one.
# $VOXCAST_DEVICE is gpu unless set. $RESULTS names a folder that gets both sides' JSON for each workload that agreed.
set -euo pipefail

bench=$(cd "$(dirname "$0")" && pwd)
workloads=()
while (($#)) && [[ $1 != -- ]]; do
  case $1 in
    terrain-* | frames | downsample-* | torus | occupancy) workloads+=("$1") ;;
    *)
      echo "compare.sh: $1 has no baseline; name terrain-N, frames, downsample-N, torus or occupancy, with N such as 10M" >&2
      exit 2
      ;;
  esac
  shift
done
(($#)) && shift
((${#workloads[@]})) || workloads=(terrain-1M terrain-10M terrain-100M frames)
flags=(--device "${VOXCAST_DEVICE:-gpu}" "$@")

scratch=$(mktemp -d)
trap 'wait; rm -rf "$scratch"' EXIT

builds=()
build() {
  "$@" &
  builds+=($!)
}
if [[ ${workloads[*]} == *terrain-* ]]; then
  build nvcc -O3 -std=c++17 -arch=native -o "$scratch/voxelize" "$bench/voxelize.cu"
fi
if [[ ${workloads[*]} == *frames* ]]; then
  build nvcc -O3 -std=c++17 -arch=native -o "$scratch/frames" "$bench/frames.cu"
fi
if [[ ${workloads[*]} == *torus* ]]; then
  embree=$(cd "${EMBREE_PREFIX:-/usr}" && pwd)
  build g++ -O3 -std=c++20 -march=native -fno-math-errno -pthread -o "$scratch/embree" "$bench/embree.cpp" \
    -I"$embree/include" -L"$embree/lib" -Wl,--disable-new-dtags,-rpath,"$embree/lib" -lembree4
fi
if [[ ${workloads[*]} == *occupancy* ]]; then
  octomap=$(cd "${OCTOMAP_PREFIX:-/usr}" && pwd)
  build g++ -O3 -DNDEBUG -std=c++17 -march=native -o "$scratch/octomap" "$bench/octomap.cpp" \
    -isystem "$octomap/include" -L"$octomap/lib" -Wl,--disable-new-dtags,-rpath,"$octomap/lib" -loctomap -loctomath
fi
if [[ -z ${VOXCAST:-} ]]; then
  VOXCAST=$scratch/voxcast
  build go build -C "$bench/.." -o "$VOXCAST" ./cmd/voxcast
fi
for pid in ${builds[@]+"${builds[@]}"}; do wait "$pid"; done

input=$scratch/input
unpack() { python3 -m zipfile -e "$input/$1.npz" "$input"; }

run_peer() {
  case $1 in
    terrain-*) "$scratch/voxelize" "$input/$1.npy" ;;
    frames) unpack frames && "$scratch/frames" "$input" ;;
    downsample-*) python3 "$bench/open3d_downsample.py" "$input/$1.npy" 0.5 ;;
    torus) unpack torus && "$scratch/embree" "$input" ;;
    occupancy)
      unpack occupancy &&
        "$VOXCAST" occupancy "$input"/scan_*.npy --poses "$input/poses.npy" --size 0.1 -o "$input/map.npz" "${flags[@]}" >/dev/null &&
        unpack map && "$scratch/octomap" "$input"
      ;;
  esac
}

# A workload that fails does not cost the others their turn.
status=0
for workload in "${workloads[@]}"; do
  ours=$scratch/$workload.voxcast.json peer=$scratch/$workload.peer.json
  if ! {
    "$VOXCAST" bench "$workload" --json --save-input "$input" "${flags[@]}" >"$ours" &&
      run_peer "$workload" >"$peer" && python3 "$bench/ratios.py" "$ours" "$peer"
  }; then
    status=1
  elif [[ -n ${RESULTS:-} ]]; then
    mkdir -p "$RESULTS"
    cp "$ours" "$peer" "$RESULTS"
  fi
  rm -rf "$input"
done
exit $status
