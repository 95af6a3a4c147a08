#!/usr/bin/env python3
"""Checks that denoise finds the outliers that Open3D does.

Usage: scripts/compare-denoise.py VOXCAST FILE...    (needs Open3D)
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import open3d


def marked(voxcast: str, points: Path, *flags: str) -> tuple[np.ndarray, dict[str, float]]:
    """Returns the rows that are not noise, and the summary."""
    out = points.with_name("marked.npz")
    done = subprocess.run([voxcast, "denoise", points, *flags, "--mark", "--json", "-o", out], stdout=subprocess.PIPE, check=True)
    return np.flatnonzero(np.load(out)["classification"] != 7), json.loads(done.stdout)


def check(voxcast: str, source: str, folder: Path) -> bool:
    subprocess.run([voxcast, "convert", source, "-o", folder / "scan.npz"], capture_output=True, check=True)
    points = np.load(folder / "scan.npz")["points"]
    points = points[np.isfinite(points).all(axis=1)]
    np.save(folder / "points.npy", points)
    peer = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(np.float64)))

    statistical, summary = marked(voxcast, folder / "points.npy")
    radius = summary["distance_limit"]
    by_radius, _ = marked(voxcast, folder / "points.npy", "--radius", repr(radius), "--min-points", "6")
    agrees = True
    for rule, ours, (_, theirs) in [
        ("statistical", statistical, peer.remove_statistical_outlier(20, 2.0)),
        ("radius", by_radius, peer.remove_radius_outlier(6, radius)),
    ]:
        differing = len(np.setxor1d(ours, theirs))
        print(f"{Path(source).name}, {rule}: {len(points) - len(ours)} outliers of {len(points)}, and {differing} differ")
        agrees &= differing == 0 and 0 < len(ours) < len(points)
    return agrees


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        results = [check(sys.argv[1], source, Path(folder)) for source in sys.argv[2:]]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
