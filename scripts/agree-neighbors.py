#!/usr/bin/env python3
"""Checks that our neighbours and distances equal SciPy's on real scans, where they lie and at map coordinates.

Usage: scripts/agree-neighbors.py VOXCAST FILE...    (needs SciPy)
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

K = 16
MAP_CORNER = np.array([636_000.0, 4_849_000.0, 400.0])
MOST_QUERIES = 5000
# SciPy takes a root, and may fuse its sums.
ROUNDING = 1e-14


def run(*command: object) -> dict[str, Any]:
    done = subprocess.run([*map(str, command), "--json"], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr.strip())
    return json.loads(done.stdout)


def rows_are_right(found: Any, points: np.ndarray, queries: np.ndarray) -> bool:
    """Reports whether each row lies at its distance, in order. SciPy breaks ties in its own way."""
    rows, squares = found["neighbors_index"], found["neighbors_distance"]
    asked = np.repeat(np.arange(len(queries)), np.diff(found["neighbors_row_splits"]))
    x, y, z = (points[rows] - queries[asked]).T
    rises = (np.diff(asked) > 0) | (np.diff(squares) > 0) | ((np.diff(squares) == 0) & (np.diff(rows) > 0))
    return np.array_equal(x * x + y * y + z * z, squares) and bool(rises.all())


def check(voxcast: str, points: np.ndarray, folder: Path) -> list[str]:
    """Returns what is wrong."""
    scene, asking, output = folder / "scene.npy", folder / "queries.npy", folder / "out.npz"
    tree, some = cKDTree(points), points[:: len(points) // MOST_QUERIES + 1]
    radius = 1.01 * float(np.quantile(tree.query(some, K)[0][:, -1], 0.25))
    queries = np.concatenate([some[::2], some[1::2] + np.random.default_rng(1).normal(0, radius, some[1::2].shape)])
    np.save(scene, points)
    np.save(asking, queries)
    nearest, within = tree.query(queries, K)[0], tree.query_ball_point(queries, radius, return_length=True)
    agrees = {}
    searches = {f"--k {K}": np.full(len(queries), K), f"--radius {radius}": within, f"--k {K} --radius {radius}": np.minimum(within, K)}
    for flags, lengths in searches.items():
        run(voxcast, "neighbors", scene, "--queries", asking, *flags.split(), "-o", output)
        with np.load(output) as found:
            splits, is_found = found["neighbors_row_splits"], np.arange(K) < lengths[:, None]
            agrees[flags] = (
                np.array_equal(np.diff(splits), lengths)
                and rows_are_right(found, points, queries)
                and np.allclose(np.sqrt(found["neighbors_distance"][(splits[:-1, None] + np.arange(K))[is_found]]), nearest[is_found], ROUNDING, 0)
            )
    said, want = run(voxcast, "distance", scene, "--points", asking, "-o", output), nearest[:, 0]
    with np.load(output) as found:
        agrees["distance"] = np.allclose(found["distance"], want, 2.0**-23, 0)
    agrees["mean, rms and max"] = np.allclose([said["mean"], said["rms"], said["max"]], [want.mean(), np.sqrt((want**2).mean()), want.max()], 1e-6, 0)
    return [name for name, holds in agrees.items() if not holds]


def main() -> int:
    voxcast, failures = sys.argv[1], 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for source in sys.argv[2:]:
            run(voxcast, "convert", source, "-o", folder / "scan.npy")
            points = np.load(folder / "scan.npy").astype(np.float64)
            points = points[np.isfinite(points).all(axis=1)]
            for place, moved in {"where it lies": points, "on a map": points - points.min(axis=0) + MAP_CORNER}.items():
                for wrong in check(voxcast, moved, folder):
                    print(f"{source}, {place}: {wrong} differs from SciPy's")
                    failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
