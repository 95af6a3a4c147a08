#!/usr/bin/env python3
"""Times reading LAZ with Voxcast and with PDAL, at two sizes. Needs go, pdal, laspy and lazrs.

    bench/laz.py SCAN.laz... [--points 1000000] [--runs 3]

Each scan is repeated side by side to about --points and to ten times as many. Both programs decode every field of every
point and keep nothing. The best of the runs is shown; PDAL's time to start and read one point is taken off its own.
"""
import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TILE = """
import sys, laspy
scan, copies = laspy.read(sys.argv[1]), int(sys.argv[3])
header = laspy.LasHeader(point_format=scan.header.point_format, version=scan.header.version)
header.scales, header.offsets = scan.header.scales, scan.header.offsets
with laspy.open(sys.argv[2], "w", header=header) as out:
    for _ in range(copies):
        out.write_points(scan.points)
        scan.points.array["X"] += 1000
"""


def measure(command, runs):
    """Returns the least wall seconds, CPU seconds and peak MiB."""
    results = []
    for _ in range(runs):
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"{command} failed")
        results.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return [min(column) for column in zip(*results)]


def compare(reader, path, label, runs):
    pdal = ["pdal", "translate", path, "none", "--writer", "null", "--stream", f"--readers.las.threads={len(os.sched_getaffinity(0))}"]
    idle = measure(pdal + ["--readers.las.count=1"], runs)
    theirs, ours = measure(pdal, runs), measure([reader, path], runs)
    wall, cpu = theirs[0] - idle[0], theirs[1] - idle[1]
    print(
        f"{label}: Voxcast {ours[0]:.2f} s, {ours[1]:.2f} CPU s, {ours[2]:.0f} MiB; PDAL {wall:.2f} s, {cpu:.2f} CPU s, "
        f"{theirs[2]:.0f} MiB; speed ratio {wall / ours[0]:.2f}, in CPU time {cpu / ours[1]:.2f}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scans", nargs="+", type=Path)
    parser.add_argument("--points", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        reader, path = f"{scratch}/read", f"{scratch}/tiled.laz"
        subprocess.run(["go", "build", "-C", Path(__file__).parent, "-o", reader, "./laz"], check=True)
        for scan in arguments.scans:
            points = int(subprocess.check_output([reader, scan]))
            copies = max(1, round(arguments.points / points))
            for times in (copies, 10 * copies):
                # In a process of its own, since a child's peak memory starts at its parent's.
                subprocess.run([sys.executable, "-c", TILE, scan, path, str(times)], check=True)
                compare(reader, path, f"{scan.name}, {points * times:,} points", arguments.runs)


if __name__ == "__main__":
    main()
