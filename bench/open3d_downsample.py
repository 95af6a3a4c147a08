#!/usr/bin/env python3
"""Times Open3D's voxel_down_sample, and prints one JSON object. Needs open3d and numpy.

    bench/open3d_downsample.py POINTS.npy SIZE [THINNED.npy] [--runs 3]

Only the call is timed: the points are in Open3D's own float64 cloud before the clock starts. The figure is the median of
the runs. Given THINNED.npy, Voxcast's points for the same job, the script fails unless Open3D's are the same.
"""
import argparse
import json
import statistics
import time

import numpy
import open3d


def in_voxel_order(thinned, points, size):
    """Returns Open3D's means by z, y, x. A float64 mean lies in the voxel of its points."""
    cells = numpy.floor((thinned - (points.min(axis=0) - size / 2)) / size)
    return thinned[numpy.lexsort(cells.T)]


def compare(ours, theirs):
    if ours.shape != theirs.shape:
        raise SystemExit(f"Voxcast has {len(ours)} points, and Open3D {len(theirs)}")
    # Ours are rounded to the input's type, and Open3D rounds at each addition.
    tolerance = max(numpy.finfo(ours.dtype).eps, 1e-12) * numpy.abs(theirs).max(axis=0)
    wrong = numpy.flatnonzero(~(numpy.abs(ours - theirs) <= tolerance).all(axis=1))
    if len(wrong):
        raise SystemExit(f"{len(wrong)} points differ; Voxcast's first is {ours[wrong[0]]}, and Open3D's {theirs[wrong[0]]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("points")
    parser.add_argument("size", type=float)
    parser.add_argument("thinned", nargs="?")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    points = numpy.load(arguments.points).astype(numpy.float64)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    seconds = []
    for _ in range(max(1, arguments.runs)):
        result = None  # freed before the clock starts
        start = time.perf_counter()
        result = cloud.voxel_down_sample(arguments.size)
        seconds.append(time.perf_counter() - start)

    thinned = numpy.asarray(result.points)
    if arguments.thinned:
        compare(numpy.load(arguments.thinned), in_voxel_order(thinned, points, arguments.size))
    report = {"seconds": statistics.median(seconds), "voxels": len(thinned), "sum": float(thinned.sum()), "version": open3d.__version__}
    print(json.dumps(report))


if __name__ == "__main__":
    main()
