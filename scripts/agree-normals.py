"""Holds our normals against Open3D's on real scans: agree-normals.py PROGRAM FILE..."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import open3d as o3d

K = 30


def check(program: str, scan: str, folder: str) -> None:
    output = Path(folder, "normals.npz")
    subprocess.run([program, "normals", scan, "--curvature", "-o", output], check=True, capture_output=True)
    with np.load(output) as ours:
        points, normals, curvature = ours["points"].astype(float), ours["normals"].astype(float), ours["curvature"]
    finite = np.isfinite(points).all(axis=1)
    points, normals, curvature = points[finite], normals[finite], curvature[finite]

    # Open3D sums the coordinates themselves, which at map coordinates leaves too few digits.
    points -= np.round(np.median(points, axis=0))
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
    cloud.estimate_covariances(o3d.geometry.KDTreeSearchParamKNN(K))
    variances = np.linalg.eigvalsh(np.asarray(cloud.covariances))
    cloud.estimate_normals()
    search = o3d.core.nns.NearestNeighborSearch(o3d.core.Tensor(points))
    search.knn_index()
    squares = search.knn_search(o3d.core.Tensor(points), K + 1)[1].numpy()

    is_tied = squares[:, K] - squares[:, K - 1] <= 1e-9 * squares[:, K]
    defined = ~is_tied & (variances[:, 1] - variances[:, 0] > 1e-4 * variances[:, 2])
    cosines = np.abs((normals * np.asarray(cloud.normals)).sum(axis=1))[defined]
    worst = np.degrees(np.arccos(min(cosines.min(), 1)))
    gap = np.abs(curvature[defined] - variances[defined, 0] / variances[defined].sum(axis=1)).max()
    print(f"{Path(scan).name}: {defined.sum()} of {len(points)} normals compared, at most {worst:.3f} degrees apart; curvatures {gap:.1e}")
    assert defined.mean() > 0.2 and worst < 1 and gap < 1e-4


def main(program: str, *scans: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for scan in scans:
            check(program, scan, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
