"""Holds our fused surface against that of Open3D's VoxelBlockGrid: agree-fusion.py PROGRAM FOLDER"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import open3d as o3d
from scipy.spatial import cKDTree

SIZE, DEPTH_SCALE, DEPTH_MAX = 0.01, 1000.0, 3.0
OUR_TRUNCATION, THEIR_TRUNCATION = 3.0, 8.0


def ours(program: str, room: Path, flags: list[str]) -> tuple[np.ndarray, np.ndarray]:
    inputs = [room / "depth", "--color", room / "color", "--poses", room / "trajectory.log", "--camera", room / "camera_primesense.json"]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "room.ply")
        settings = [f"--size={SIZE}", f"--depth-max={DEPTH_MAX}", *flags]
        subprocess.run([program, "fuse", *inputs, *settings, "-o", output], check=True, capture_output=True)
        mesh = o3d.io.read_triangle_mesh(str(output))
    return np.asarray(mesh.vertices), np.asarray(mesh.vertex_colors)


def theirs(room: Path, truncation: float) -> tuple[np.ndarray, np.ndarray]:
    grid = o3d.t.geometry.VoxelBlockGrid(("tsdf", "weight", "color"), (o3d.core.float32,) * 3, (1, 1, 3), SIZE, 16, 2000)
    intrinsic = o3d.core.Tensor(o3d.io.read_pinhole_camera_intrinsic(str(room / "camera_primesense.json")).intrinsic_matrix)
    cameras = o3d.io.read_pinhole_camera_trajectory(str(room / "trajectory.log")).parameters
    for camera, *paths in zip(cameras, sorted(room.glob("depth/*")), sorted(room.glob("color/*"))):
        depth, color = (o3d.t.io.read_image(str(path)) for path in paths)
        settings = (intrinsic, o3d.core.Tensor(camera.extrinsic), DEPTH_SCALE, DEPTH_MAX, truncation)
        grid.integrate(grid.compute_unique_block_coordinates(depth, *settings), depth, color, *settings)
    mesh = grid.extract_triangle_mesh(0)
    return mesh.vertex.positions.numpy(), mesh.vertex.colors.numpy()


def main(program: str, folder: str) -> None:
    for truncation, flags in ((OUR_TRUNCATION, []), (THEIR_TRUNCATION, [f"--truncation={THEIR_TRUNCATION * SIZE}"])):
        meshes = {"Voxcast": ours(program, Path(folder), flags), "Open3D": theirs(Path(folder), truncation)}
        for (name, (vertices, colors)), (others, other_colors) in zip(meshes.items(), reversed(meshes.values())):
            distances, nearest = cKDTree(others).query(vertices)
            near, alike = (distances <= SIZE).mean(), (np.abs(colors - other_colors[nearest]).max(axis=1) <= 4 / 255).mean()
            print(f"truncation {truncation:g}: of {name}'s {len(vertices)} vertices, {near:.2%} lie within a voxel and {alike:.2%} have the colour")
            assert len(vertices) > 50_000 and near >= 0.99 and alike >= 0.95


if __name__ == "__main__":
    main(*sys.argv[1:])
