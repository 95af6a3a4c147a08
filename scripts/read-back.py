#!/usr/bin/env python3
"""Checks that NumPy, PDAL and Open3D read the values that Voxcast wrote.

Usage: scripts/read-back.py [VOXCAST]    (default bin/voxcast; needs numpy and open3d, and pdal on the path)
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import open3d as o3d

VOXCAST = sys.argv[1] if len(sys.argv) > 1 else "bin/voxcast"
POINTS = 1000
RGB = ("red", "green", "blue")
NORMALS = (("nx", "ny", "nz"), ("normal_x", "normal_y", "normal_z"), ("normalx", "normaly", "normalz"))
FEATURES = (("features__0", "features__1"), ("features0", "features1"))
failures = []


def run(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr.strip())


def compare(title, read, want, tolerances=None):
    """Requires each of the wanted arrays, exactly unless it has a tolerance."""
    try:
        got = read()
        wrong = [
            name
            for name, values in want.items()
            if name not in got
            or np.shape(got[name]) != np.shape(values)
            or not np.allclose(np.float64(got[name]), np.float64(values), rtol=0, atol=(tolerances or {}).get(name, 0))
        ]
    except (RuntimeError, ValueError) as error:
        wrong = [repr(error)]
    print("FAIL" if wrong else "ok  ", f"{title}:", ", ".join(wrong or want))
    failures.extend(wrong)


def make_cloud(random, coordinates, white):
    points = random.uniform(0, 100, (POINTS, 3))
    if coordinates == np.float64:
        points = np.round(points + [500000, 5000000, 0], 3)
    levels = random.integers(0, white, (POINTS, 3), endpoint=True) if white > 1 else random.random((POINTS, 3))
    return {
        "points": points.astype(coordinates),
        "colors": np.float32(levels) / np.float32(white),
        "normals": np.float32(random.normal(size=(POINTS, 3))),
        "intensity": random.integers(0, 65536, POINTS, np.uint16),
        "classification": random.integers(0, 12, POINTS, np.uint8),  # PDAL turns class 12 into a flag.
        "gps_time": random.uniform(1e9, 2e9, POINTS),
        "height_above": np.float32(random.normal(size=POINTS)),
        "features": np.float32(random.normal(size=(POINTS, 2))),
    }


def grouped(columns, white):
    """Turns single columns into the arrays of make_cloud."""
    arrays = {name.lower(): values for name, values in columns.items()}
    for name, spellings in {"points": ["xyz"], "colors": [RGB], "normals": NORMALS, "features": FEATURES}.items():
        for parts in spellings:
            if all(part in arrays for part in parts):
                arrays[name] = np.stack([arrays[part] for part in parts], axis=1)
    if "colors" in arrays:
        arrays["colors"] = np.float32(arrays["colors"]) / np.float32(white)
    if "gpstime" in arrays:
        arrays["gps_time"] = arrays["gpstime"]
    return arrays


def numpy_text(path, white):
    table = np.genfromtxt(path, names=True, delimiter="," if path.suffix == ".csv" else None)
    return grouped({name: table[name] for name in table.dtype.names}, white)


def pdal(path, white):
    dump, pipeline = path.with_name("pdal.csv"), path.with_name("pdal.json")
    writer = {"type": "writers.text", "filename": str(dump), "precision": 30, "quote_header": False}
    pipeline.write_text(json.dumps([str(path), writer]))
    run("pdal", "pipeline", pipeline)
    return numpy_text(dump, white)


def open3d_tensor(path, white):
    stored = o3d.t.io.read_point_cloud(str(path)).point
    arrays = {name: values.numpy().squeeze() for name, values in stored.items()}
    arrays["points"] = arrays.get("positions")
    return grouped(arrays, white)


def open3d_legacy(path):
    cloud = o3d.io.read_point_cloud(str(path))
    return {"points": np.asarray(cloud.points), "colors": np.float32(cloud.colors), "normals": np.asarray(cloud.normals)}


def check_cloud(folder, cloud, white):
    np.savez(folder / "in.npz", **cloud)

    def check(extension, reader, read, names=cloud, tolerances=None):
        path = folder / f"out.{extension}"
        run(VOXCAST, "convert", folder / "in.npz", "-o", path)
        title = f"{reader} .{extension} ({cloud['points'].dtype}, white {white})"
        compare(title, lambda: read(path), {name: cloud[name] for name in names}, tolerances)

    def without(*names):
        return [name for name in cloud if name not in names]

    check("npz", "NumPy", np.load)
    check("npy", "NumPy", lambda path: {"points": np.load(path)}, ["points"])
    for extension in ("csv", "txt", "xyz"):
        check(extension, "NumPy", lambda path: numpy_text(path, white))
    check("xyz", "Open3D", open3d_legacy, ["points"])
    for extension in ("ply", "csv", "txt", "pcd"):
        # PDAL's colour is whole numbers, and it does not unpack a PCD's rgb.
        reads_color = white == 65535 or (white == 255 and extension != "pcd")
        check(extension, "PDAL", lambda path: pdal(path, white), cloud if reads_color else without("colors"))
    check("las", "PDAL", lambda path: pdal(path, 65535), cloud, {"points": 1e-7, "colors": 1e-5 if white == 1 else 0})
    for extension in ("ply", "pcd"):
        check(extension, "Open3D tensor", lambda path: open3d_tensor(path, white))
        if white == 255 and (extension == "ply" or cloud["points"].dtype == np.float32):
            check(extension, "Open3D", open3d_legacy, ["points", "colors", "normals"])


def check_mesh(folder, coordinates):
    sphere = o3d.geometry.TriangleMesh.create_sphere(resolution=6)
    vertices, triangles = np.asarray(sphere.vertices).astype(coordinates), np.asarray(sphere.triangles)
    np.savez(folder / "in.npz", vertices=vertices, triangles=triangles)

    def read(path):
        if path.suffix == ".npz":
            stored = np.load(path)
            return {"corners": stored["vertices"][stored["triangles"]]}
        mesh = o3d.io.read_triangle_mesh(str(path))
        return {"corners": np.asarray(mesh.vertices)[np.asarray(mesh.triangles)]}

    # Open3D parses OBJ and STL in single precision.
    for extension, reader, tolerance in (("npz", "NumPy", 0), ("ply", "Open3D", 0), ("obj", "Open3D", 2e-7), ("stl", "Open3D", 2e-7)):
        path = folder / f"out.{extension}"
        run(VOXCAST, "convert", folder / "in.npz", "-o", path)
        compare(f"{reader} mesh .{extension} ({vertices.dtype})", partial(read, path), {"corners": vertices[triangles]}, {"corners": tolerance})


def check_grid(folder, cloud):
    np.savez(folder / "in.npz", **cloud)
    run(VOXCAST, "grid", folder / "in.npz", "--size", 7, "--device", "cpu", "-o", folder / "grid.ply")
    points = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(cloud["points"]))
    points.colors = o3d.utility.Vector3dVector(cloud["colors"])

    def arrays(grid):
        voxels = sorted(grid.get_voxels(), key=lambda voxel: tuple(voxel.grid_index))
        return {"origin": grid.origin, "size": grid.voxel_size, "index": [v.grid_index for v in voxels], "colors": [v.color for v in voxels]}

    want = arrays(o3d.geometry.VoxelGrid.create_from_point_cloud(points, 7))
    compare("Open3D grid .ply", lambda: arrays(o3d.io.read_voxel_grid(str(folder / "grid.ply"))), want, {"colors": 0.501 / 255})


def main():
    random = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for coordinates, white in ((np.float32, 255), (np.float64, 255), (np.float64, 65535), (np.float32, 1)):
            check_cloud(folder, make_cloud(random, coordinates, white), white)
        for coordinates in (np.float32, np.float64):
            check_mesh(folder, coordinates)
        check_grid(folder, make_cloud(random, np.float64, 255))
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
