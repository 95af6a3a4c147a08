#!/usr/bin/env python3
"""Checks that Open3D finds in our GLB the mesh that we wrote, standing upright and in linear colours.

Usage: scripts/read-back-glb.py VOXCAST    (needs Open3D)
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import open3d


def check(voxcast: str, folder: Path, offset: list[float]) -> None:
    cone = open3d.geometry.TriangleMesh.create_cone(radius=1, height=3).translate(offset)
    vertices, triangles = np.asarray(cone.vertices), np.asarray(cone.triangles)
    colors = np.random.default_rng(1).random(vertices.shape)
    np.savez(folder / "cone.npz", vertices=vertices, triangles=triangles, colors=colors)
    subprocess.run([voxcast, "convert", folder / "cone.npz", "-o", folder / "cone.glb"], capture_output=True, check=True)

    read = open3d.io.read_triangle_mesh(str(folder / "cone.glb"))
    corners = np.asarray(read.triangles)
    upright = vertices[:, [0, 2, 1]] * [1, 1, -1]
    linear = np.where(colors <= 0.04045, colors / 12.92, ((colors + 0.055) / 1.055) ** 2.4)
    np.testing.assert_allclose(np.asarray(read.vertices)[corners], upright[triangles], atol=1e-4)
    np.testing.assert_allclose(np.asarray(read.vertex_colors)[corners], linear[triangles], atol=1e-6)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        check(sys.argv[1], Path(temporary), [0, 0, 0])
        check(sys.argv[1], Path(temporary), [300, -400, 50])
