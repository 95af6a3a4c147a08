#!/bin/sh
# Down-samples a made-up survey in LAS tiles under a cap on memory, prints the time and the peak resident memory, and checks the voxels.
# Usage: bench/tiles.sh [TILES [DEVICE]]. A tile has 500,000 points. The default, 400, takes 14 GB under $TMPDIR.
# It needs Linux and GNU time, and fails if the voxels differ or the memory reaches 2 GiB.
set -eu
tiles=${1:-400}
device=${2:-cpu}
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

go build -o "$work/" ./cmd/voxcast ./bench/tiles
mkdir "$work/survey"
"$work/tiles" write "$tiles" "$work/survey"

env -u GOGC -u GOMEMLIMIT time -o "$work/usage" -f '%e %U %S %M' \
	"$work/voxcast" downsample "$work"/survey/*.las --size 0.5 --device "$device" --host-memory 1536MiB -o "$work/thin.las"
read -r seconds user system kib <"$work/usage"
echo "$seconds s ($user s user, $system s system), $((kib / 1024)) MiB resident at most"

"$work/tiles" check "$tiles" "$work/thin.las"
needed_kib=$((tiles * 35000))
if [ "$(awk '/^MemAvailable/ { print $2 }' /proc/meminfo)" -gt "$needed_kib" ]; then
	GOGC=10 "$work/tiles" in-memory "$tiles" "$work/survey" "$work/thin.las"
else
	echo "The in-memory path was not compared: it needs $((needed_kib / 1024)) MiB"
fi

if [ "$kib" -ge $((2 * 1024 * 1024)) ]; then
	echo "That is not under 2 GiB" >&2
	exit 1
fi
