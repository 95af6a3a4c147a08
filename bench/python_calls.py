"""Times the Python package on `voxcast bench frame`'s input, and prints one JSON object: python_calls.py FRAME.npz DEVICE.

Each figure is the median of warm calls, from a NumPy array to NumPy arrays.
"""

from __future__ import annotations

import json
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from typing import TypeVar

import numpy
import voxcast

WARM_UP_SECONDS, SECONDS, LEAST_RUNS = 0.2, 1, 5
# Those of internal/diagnose/workload. compare.py holds the outputs against Go's.
SIZE, LOW, HIGH, MAX_POINTS, MAX_VOXELS, THINNING = [0.05, 0.05, 0.1], [0, -40, -3], [70.4, 40, 1], 5, 40_000, 0.5
ARRAYS = ("voxel_coords", "voxel_point_indices", "voxel_point_row_splits", "voxel_batch_splits")

Output = TypeVar("Output")


def measure(name: str, call: Callable[[], Output]) -> tuple[Output, dict]:
    output = call()  # It starts the worker and compiles the shaders.
    started = time.perf_counter()
    while time.perf_counter() - started < WARM_UP_SECONDS:
        output = call()
    seconds = []
    while len(seconds) < LEAST_RUNS or sum(seconds) < SECONDS:
        started = time.perf_counter()
        output = call()  # A loop pays for freeing the last result too.
        seconds.append(time.perf_counter() - started)
    return output, {"name": name, "seconds": statistics.median(seconds), "runs": len(seconds)}


def checksum(arrays: list[numpy.ndarray]) -> str:
    total = 0xCBF29CE484222325
    for array in arrays:
        for value in array.ravel().tolist():
            total = (total ^ value) * 0x100000001B3 % 2**64
    return f"{total:016x}"


def device_of(wanted: str, *results: voxcast.Result) -> dict:
    if not all(result.report["device"].startswith(wanted) for result in results):
        raise SystemExit(f"a call did not run on {wanted}")
    return {"device_name": results[0].report["device_name"]}


def main(points: numpy.ndarray, device: str) -> None:
    warnings.simplefilter("ignore", voxcast.Warning)  # The caps remove points, as they are meant to.
    voxels, first = measure(
        "voxelize", lambda: voxcast.voxelize(points, size=SIZE, min=LOW, max=HIGH, max_points=MAX_POINTS, max_voxels=MAX_VOXELS, device=device)
    )
    thinned, second = measure("downsample", lambda: voxcast.downsample(points, size=THINNING, device=device))
    second["outcome"] = {"found": len(thinned["points"]), "sum": float(thinned["points"].sum(dtype=numpy.float64))}
    print(json.dumps(device_of(device, voxels, thinned) | {"checksum": checksum([voxels[name] for name in ARRAYS]), "timings": [first, second]}))


if __name__ == "__main__":
    main(numpy.load(sys.argv[1])["points"], sys.argv[2])
