#!/usr/bin/env python3
"""Checks that cluster gives each point of some real scans the label that Open3D's DBSCAN does.

Usage: scripts/compare-clusters.py VOXCAST DATA_FOLDER    (needs Open3D)
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import open3d as o3d

# A file, a radius and a minimum number of points.
CASES = (
    ("laz/lone-star-split-2.laz", 0.1, 10),
    ("bin/kitti_000008.bin", 0.4, 5),
    ("laz/autzen_trim.laz", 3.0, 6),
    ("pcd/samp11-utm.pcd", 1.0, 1),
)


def count_differences(voxcast: str, source: Path, radius: float, min_points: int, folder: Path) -> int:
    output = folder / "labeled.npz"
    flags = ["--radius", str(radius), "--min-points", str(min_points), "--device", "cpu"]
    subprocess.run([voxcast, "cluster", source, *flags, "-o", output], check=True)
    with np.load(output) as ours:
        cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(ours["points"].astype(np.float64)))
        return int(np.count_nonzero(ours["cluster_id"] != np.asarray(cloud.cluster_dbscan(radius, min_points))))


def main() -> int:
    voxcast, data = sys.argv[1], Path(sys.argv[2])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Many of these points lie exactly the radius apart, and many on the border of two clusters.
        np.save(folder / "lattice.npy", np.random.default_rng(1).integers(0, 40, (6000, 3)).astype(np.float64))
        cases = [(data / file, radius, min_points) for file, radius, min_points in CASES] + [(folder / "lattice.npy", 2.0, 4)]
        wrong = {case[0].name: count for case in cases if (count := count_differences(voxcast, *case, folder))}
    for file, count in wrong.items():
        print(f"{file}: {count} points have another label than in Open3D")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
