"""Times Open3D's voxel_down_sample, and prints one JSON object: open3d_downsample.py POINTS.npy SIZE THINNED.npy.

Only the call is timed: the points are in Open3D's own float64 cloud before the clock starts. The figure is the median of
the runs. THINNED.npy holds Voxcast's points for the same job, and the script fails unless Open3D's are the same.
"""

import json
import statistics
import sys
import time

import numpy
import open3d

RUNS = 3


def in_voxel_order(thinned: numpy.ndarray, points: numpy.ndarray, size: float) -> numpy.ndarray:
    """Returns Open3D's means by z, y, x. A float64 mean lies in the voxel of its points."""
    cells = numpy.floor((thinned - (points.min(axis=0) - size / 2)) / size)
    return thinned[numpy.lexsort(cells.T)]


def compare(ours: numpy.ndarray, theirs: numpy.ndarray, their_error: float = 1e-12) -> None:
    if ours.shape != theirs.shape:
        raise SystemExit(f"Voxcast has {len(ours)} points, and Open3D {len(theirs)}")
    # Ours are rounded to the input's type, and Open3D rounds at each addition.
    tolerance = max(numpy.finfo(ours.dtype).eps, their_error) * numpy.abs(theirs).max(axis=0)
    wrong = numpy.flatnonzero(~(numpy.abs(ours - theirs) <= tolerance).all(axis=1))
    if len(wrong):
        raise SystemExit(f"{len(wrong)} points differ; Voxcast's first is {ours[wrong[0]]}, and Open3D's {theirs[wrong[0]]}")


def main() -> None:
    points, size = numpy.load(sys.argv[1]).astype(numpy.float64), float(sys.argv[2])
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    seconds = []
    for _ in range(RUNS):
        result = None  # freed before the clock starts
        start = time.perf_counter()
        result = cloud.voxel_down_sample(size)
        seconds.append(time.perf_counter() - start)

    thinned = numpy.asarray(result.points)
    compare(numpy.load(sys.argv[3]), in_voxel_order(thinned, points, size))
    peer = {"name": "Open3D", "version": open3d.__version__, "device_name": "one thread"}
    timing = {"name": "host_to_host", "seconds": statistics.median(seconds)}
    print(json.dumps(peer | {"voxels": len(thinned), "sum": float(thinned.sum()), "timings": [timing]}))


if __name__ == "__main__":
    main()
