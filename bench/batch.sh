#!/usr/bin/env bash
# Takes LiDAR frames of 120,000 points through `voxcast batch -- voxelize` on a device and on cpu, compares the outputs,
# and times a program that only reads those inputs and writes files of those outputs' sizes.
#
#   bench/batch.sh [DEVICE [FRAMES]]     the defaults are gpu and 1000
#
# $VOXCAST names a built voxcast; without it, Go builds one. It needs python3 with numpy, and 7 MB a frame in $TMPDIR.
set -euo pipefail

here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
voxcast=${VOXCAST:-$scratch/voxcast}
[[ -n ${VOXCAST:-} ]] || go build -C "$here/.." -o "$voxcast" ./cmd/voxcast
python3 "$here/batch.py" "$voxcast" "$scratch" "${1:-gpu}" "${2:-1000}"
