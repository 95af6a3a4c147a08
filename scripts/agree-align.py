"""Holds our alignment and its measures against Open3D's: agree-align.py PROGRAM SOURCE TARGET"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import open3d as o3d

registration = o3d.pipelines.registration


def returns_of(path: str) -> o3d.geometry.PointCloud:
    cloud = o3d.io.read_point_cloud(path)
    return cloud.select_by_index(np.flatnonzero(np.asarray(cloud.points).any(axis=1)))


def check(program: str, source_path: str, target_path: str, folder: str) -> None:
    output = str(Path(folder, "aligned.ply"))
    done = subprocess.run([program, "align", source_path, target_path, "--json", "-o", output], check=True, capture_output=True)
    ours = json.loads(done.stdout)
    matrix = np.array(ours["transformation"])
    whole = o3d.io.read_point_cloud(source_path).transform(matrix)
    assert np.allclose(np.asarray(o3d.io.read_point_cloud(output).points), np.asarray(whole.points), rtol=0, atol=1e-9)

    source, target = returns_of(source_path), returns_of(target_path)
    measured = registration.evaluate_registration(source, target, ours["inlier_distance"], matrix)
    print(f"fitness {ours['fitness']:.5f} and {measured.fitness:.5f}; RMSE {ours['inlier_rmse']:.5f} and {measured.inlier_rmse:.5f}")
    assert ours["converged"] and abs(ours["fitness"] - measured.fitness) < 1e-4 and abs(ours["inlier_rmse"] - measured.inlier_rmse) < 1e-4

    theirs = registration.registration_generalized_icp(source.voxel_down_sample(0.1), target.voxel_down_sample(0.1), 1.0)
    gap = np.linalg.inv(theirs.transformation) @ matrix
    degrees, distance = np.degrees(np.arccos(min(1, (np.trace(gap[:3, :3]) - 1) / 2))), np.linalg.norm(gap[:3, 3])
    print(f"{degrees:.3f} degrees and {distance:.4f} from Open3D's generalized ICP")
    assert degrees < 0.3 and distance < 0.03


with tempfile.TemporaryDirectory() as scratch:
    check(sys.argv[1], sys.argv[2], sys.argv[3], scratch)
