"""Times Open3D's VoxelBlockGrid on the workload room, and prints one JSON object: open3d_fusion.py ROOM.npz.

ROOM.npz is what `voxcast bench --save-input` wrote. The frames are Open3D's own images before the clock starts, and the
grid has room for all blocks. Each form fuses a few frames, on all cores. The figure is the median of the quickest form's whole runs.
"""

from __future__ import annotations

import json
import statistics
import sys
import time
from itertools import cycle, islice
from typing import Any

import numpy
import open3d

from programs import CORES

Tensor, float32, uint16 = open3d.core.Tensor, open3d.core.float32, open3d.core.uint16
FRAMES, TRIAL_FRAMES, RUNS = 500, 15, 3
SIZE, TRUNCATION_VOXELS, DEPTH_SCALE, DEPTH_MAX = 0.01, 3.0, 1000.0, 3.0
SAMPLES = 10_000_000
FORMS = {f"blocks of {side}, {name}": (side, kind) for side in (8, 16) for name, kind in (("float32", float32), ("uint16", uint16))}


def fuse(frames: list[tuple], count: int, form: str) -> tuple[float, Any]:
    side, kind = FORMS[form]
    grid = open3d.t.geometry.VoxelBlockGrid(("tsdf", "weight", "color"), (float32, kind, kind), (1, 1, 3), SIZE, side, SAMPLES // side**3)
    start = time.perf_counter()
    for depth, color, intrinsic, extrinsic in islice(cycle(frames), count):
        blocks = grid.compute_unique_block_coordinates(depth, intrinsic, extrinsic, DEPTH_SCALE, DEPTH_MAX, TRUNCATION_VOXELS)
        grid.integrate(blocks, depth, color, intrinsic, extrinsic, DEPTH_SCALE, DEPTH_MAX, TRUNCATION_VOXELS)
    return time.perf_counter() - start, grid


def main(path: str) -> None:
    room, image = numpy.load(path), open3d.t.geometry.Image
    arrays = zip(room["depth"], room["color"], room["intrinsic"], room["extrinsic"])
    frames = [(image(Tensor(depth)), image(Tensor(color)), Tensor(intrinsic), Tensor(extrinsic)) for depth, color, intrinsic, extrinsic in arrays]
    trials = {form: fuse(frames, TRIAL_FRAMES, form)[0] for form in FORMS}
    quickest = min(trials, key=trials.__getitem__)
    fusing, meshing = [], []
    for _ in range(RUNS):
        seconds, grid = fuse(frames, FRAMES, quickest)
        start = time.perf_counter()
        mesh = grid.extract_triangle_mesh(0)
        meshing.append(time.perf_counter() - start)
        fusing.append(seconds)
    timings = [{"name": name, "seconds": statistics.median(runs), "runs": RUNS} for name, runs in (("fuse", fusing), ("mesh", meshing))]
    peer = {"name": "Open3D", "version": open3d.__version__, "device_name": f"{CORES} cores", "form": quickest, "trials": trials}
    print(json.dumps(peer | {"area": mesh.to_legacy().get_surface_area(), "timings": timings}))


if __name__ == "__main__":
    main(*sys.argv[1:])
