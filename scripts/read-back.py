#!/usr/bin/env python3
"""Checks that NumPy, PDAL, laspy and Open3D read the values that Voxcast wrote.

Usage: scripts/read-back.py [VOXCAST]    (default bin/voxcast; needs numpy, laspy, lazrs and open3d, and pdal on the path)
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import laspy
import numpy as np
import open3d as o3d

VOXCAST = sys.argv[1] if len(sys.argv) > 1 else "bin/voxcast"
POINTS = 300
BYTE = 0.501 / 255
RGB = ("red", "green", "blue")
NORMALS = (("nx", "ny", "nz"), ("normal_x", "normal_y", "normal_z"), ("normalx", "normaly", "normalz"))
FEATURES = [("features__0", "features__1")]
FINE = ("red_fine", "green_fine", "blue_fine")
failures = []


def run(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr.strip())
    return done.stdout


def compare(title, read, want, tolerances=None):
    """Requires each of the wanted arrays, exactly unless it has a tolerance."""
    try:
        got = read()
        wrong = [
            name
            for name, values in want.items()
            if name not in got
            or np.shape(got[name]) != np.shape(values)
            or not np.allclose(np.float64(got[name]), np.float64(values), rtol=0, atol=(tolerances or {}).get(name, 0), equal_nan=True)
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
    for name, spellings in {"points": ["xyz"], "colors": [FINE if FINE[0] in arrays else RGB], "normals": NORMALS, "features": FEATURES}.items():
        for parts in spellings:
            if all(part in arrays for part in parts):
                arrays[name] = np.stack([arrays[part] for part in parts], axis=1)
    if "colors" in arrays:
        arrays["colors"] = np.float32(arrays["colors"]) / np.float32(white)
    if FINE[0] in arrays:
        arrays["shown"] = np.stack([arrays[part] for part in RGB], axis=1) / 255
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
    if FINE[0] in arrays:
        arrays.update(zip(RGB, arrays.pop("colors").T, strict=True))
    return grouped(arrays, white)


def laspy_points(path):
    stored = laspy.read(path)
    return grouped({name: np.asarray(stored[name]) for name in [*stored.point_format.dimension_names, "x", "y", "z"]}, 65535)


def open3d_legacy(path):
    cloud = o3d.io.read_point_cloud(str(path))
    return {"points": np.asarray(cloud.points), "colors": np.float32(cloud.colors), "normals": np.asarray(cloud.normals)}


def check_cloud(folder, cloud, white):
    np.savez(folder / "in.npz", **cloud)

    for extension in ("npz", "npy", "csv", "txt", "xyz", "ply", "pcd", "las", "laz"):
        run(VOXCAST, "convert", folder / "in.npz", "-o", folder / f"out.{extension}")

    def check(extension, reader, read, names=cloud, tolerances=None):
        path = folder / f"out.{extension}"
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
        reads_color = extension == "ply" or white == 65535 or (white == 255 and extension != "pcd")
        check(extension, "PDAL", lambda path: pdal(path, white), cloud if reads_color else without("colors"))
    for reader, read in (("PDAL", partial(pdal, white=65535)), ("laspy", laspy_points)):
        for extension in ("las", "laz"):
            check(extension, reader, read, cloud, {"points": 1e-7, "colors": 1e-5 if white == 1 else 0})
    for extension in ("ply", "pcd"):
        check(extension, "Open3D tensor", lambda path: open3d_tensor(path, white))
        if extension == "ply" or cloud["points"].dtype == np.float32:
            check(extension, "Open3D", open3d_legacy, ["points", "colors", "normals"], {"colors": 0 if white == 255 else BYTE})


def write_tile(path, east, white):
    """Writes pairs of points, 1 apart, with a system in GeoTIFF keys alone. Some lack a height."""
    header = laspy.LasHeader(point_format=7, version="1.4")
    header.scales, header.offsets, header.file_source_id = [0.01] * 3, [east, 4e6, 0], 77
    header.add_extra_dim(laspy.ExtraBytesParams("height", "i2", "above the ground", scales=[0.01], offsets=[0], no_data=[-32768]))
    header.vlrs.append(laspy.VLR("maker", 5, "calibration", b"abc"))
    header.vlrs.append(laspy.VLR("LASF_Projection", 34735, "", np.uint16([1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 26910]).tobytes()))
    tile = laspy.LasData(header)
    tile.x, tile.y, tile.z = east + np.array([0.1, 0.3, 1.1, 1.3, 2.1, 2.3]), np.full(6, 4e6 + 0.5), np.full(6, 0.5)
    tile.red, tile.green, tile.blue = np.full(6, white), np.tile([0, white * 2 // 5 + 2], 3), np.zeros(6)
    tile.points.array["height"] = [100, 300, -32768, 500, -32768, -32768]
    tile.write(path)


def check_thinned(folder):
    def thin(tile, name):
        run(VOXCAST, "downsample", folder / tile, "--size", 1, "--origin", "world", "--device", "cpu", "-o", folder / name)
        return folder / name

    def header(path):
        stored = laspy.read(path)
        field, kept = stored.point_format.dimension_by_name("height"), stored.vlrs.get_by_id("maker")[0]
        words = field.description == "above the ground" and kept.record_data == b"abc"
        mark = stored.vlrs.get("ExtraBytesVlr")[0].extra_bytes_structs[0].no_data
        heights = stored.points.array["height"]
        return {"scale": stored.header.scales, "source": stored.header.file_source_id, "words": words, "mark": mark, "height": heights}

    def system(path):
        return {"code": json.loads(run("pdal", "info", "--metadata", path))["metadata"]["srs"]["json"]["id"]["code"]}

    def merged():
        run("pdal", "merge", thin("a.las", "thin_a.las"), thin("b.las", "thin_b.las"), folder / "merged.las")
        return laspy_points(folder / "merged.las")

    points = np.array([[east + x, 4e6 + 0.5, 0.5] for east in (5e5, 501e3) for x in (0.2, 1.2, 2.2)])
    write_tile(folder / "a.las", 5e5, 255)
    write_tile(folder / "b.las", 501e3, 65535)
    compare("PDAL merges thinned .las", merged, {"points": points}, {"points": 1e-6})
    want = {"scale": [0.01] * 3, "source": 77, "words": True, "mark": [-32768], "height": [200, 500, -32768]}
    compare("laspy thinned .las", lambda: header(folder / "thin_a.las"), want)
    compare("PDAL thinned .las", lambda: system(folder / "thin_a.las"), {"code": 26910})
    for tile, colors in (("a.las", [[1, 52 / 255, 0]] * 3), ("b.las", [[1, 51 / 255, 0]] * 3)):
        path = thin(tile, "thin.ply")
        compare(f"Open3D thinned {tile} as .ply", partial(open3d_legacy, path), {"colors": colors}, {"colors": 1e-6})
    compare("PDAL thinned .ply", partial(pdal, path, 65535), {"shown": colors, "height": [2, 5, np.nan]}, {"shown": 1e-6})
    compare("NumPy thinned .npz", lambda: np.load(thin("a.las", "thin.npz")), {"height": [2, 5, np.nan]})


def check_laz(folder: Path, random: np.random.Generator, point_format: int) -> None:
    """Compresses two chunks in which every field changes, on all scanner channels and five clocks."""
    count = 52_000
    header = laspy.LasHeader(point_format=point_format, version="1.4")
    header.add_extra_dim(laspy.ExtraBytesParams("height", "i2"))
    scan = laspy.LasData(header, laspy.ScaleAwarePointRecord.zeros(count, header=header))
    records = scan.points.array

    def in_runs(values: np.ndarray) -> np.ndarray:
        return values[np.maximum.accumulate(np.where(random.random(count) < 0.2, np.arange(count), 0))]

    for name in records.dtype.names:
        if name in "XYZ":
            records[name] = np.cumsum(np.clip(random.standard_cauchy(count) * 50, -1e6, 1e6))
        elif name == "gps_time":
            steps = random.choice([0, 1, 1, 1, 1, 2, 30, 600, -1, -30, 0.01], count) * 1e-5
            records[name] = 1e5 * in_runs(random.integers(1, 6, count)) + np.cumsum(steps)
        else:
            limits = np.iinfo(records.dtype[name])
            records[name] = in_runs(random.integers(limits.min, limits.max, count, limits.dtype, endpoint=True))
    scan.write(folder / "in.las")
    scan.write(folder / "peer.laz")
    run(VOXCAST, "convert", folder / "in.las", "-o", folder / "out.laz")

    def fields(path: Path) -> dict[str, np.ndarray]:
        stored = laspy.read(path).points.array
        return {name: stored[name] for name in stored.dtype.names}

    def unpacked_by_pdal(name: str) -> dict[str, np.ndarray]:
        run("pdal", "translate", folder / name, folder / "pdal.las", "--writers.las.forward=all", "--writers.las.extra_dims=all")
        return fields(folder / "pdal.las")

    title = f".laz of point format {point_format}"
    compare(f"laspy {title}", partial(fields, folder / "out.laz"), fields(folder / "in.las"))
    compare(f"PDAL {title}", partial(unpacked_by_pdal, "out.laz"), unpacked_by_pdal("in.las"))
    ratio = (folder / "out.laz").stat().st_size / (folder / "peer.laz").stat().st_size
    compare(f"size of {title}", lambda: {"ratio": ratio}, {"ratio": 1}, {"ratio": 0.05})


def check_sweep(folder):
    (folder / "floor.obj").write_text("v -99 -99 0\nv 99 -99 0\nv 0 99 0\nf 1 2 3\n")
    for name in ("sweep.npz", "sweep.pcd"):
        run(VOXCAST, "cast", folder / "floor.obj", "--lidar", "vlp16", "--eye", "0,0,2", "--device", "cpu", "-o", folder / name)
    want = {"points": np.load(folder / "sweep.npz")["points"]}
    for reader, read in (("Open3D", open3d_legacy), ("PDAL", partial(pdal, white=255))):
        compare(f"{reader} sweep .pcd", partial(read, folder / "sweep.pcd"), want, {"points": 1e-4})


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
    compare("Open3D grid .ply", lambda: arrays(o3d.io.read_voxel_grid(str(folder / "grid.ply"))), want, {"colors": BYTE})


def main():
    random = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for coordinates, white in ((np.float32, 255), (np.float64, 255), (np.float64, 65535), (np.float32, 1)):
            check_cloud(folder, make_cloud(random, coordinates, white), white)
        for coordinates in (np.float32, np.float64):
            check_mesh(folder, coordinates)
        check_grid(folder, make_cloud(random, np.float64, 255))
        check_thinned(folder)
        check_sweep(folder)
        for point_format in (0, 1, 2, 3, 6, 7, 8):
            check_laz(folder, random, point_format)
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
