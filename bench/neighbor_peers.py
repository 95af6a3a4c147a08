"""Times SciPy or Open3D on a workload about neighbours, and prints one JSON object: neighbor_peers.py KIND INPUT.

INPUT is what `voxcast bench --save-input` wrote. The points are in the peer's own cloud or array before the clock starts.
Each form of the job runs once, on all cores. The figure is the median of the quickest form's runs.
The result that we must agree with is the first form's, which works in float64. In float32, Open3D judges a few outliers otherwise.
"""

from __future__ import annotations

import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy
import open3d
import scipy
from scipy.spatial import cKDTree

from programs import CORES

RUNS, MOST_RUNS = 3, 15


class Form(NamedTuple):
    """One way to do a job. Only run is timed, on what prepare gives; outcome then sums up its result."""

    prepare: Callable[[], Any]
    run: Callable[[Any], Any]
    outcome: Callable[[Any], dict]


def summed(values: numpy.ndarray) -> dict:
    return {"sum": float(numpy.asarray(values).sum(dtype=numpy.float64))}


def legacy_cloud(points: numpy.ndarray) -> object:
    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(numpy.float64)))


def tensor_cloud(points: numpy.ndarray) -> object:
    return open3d.t.geometry.PointCloud(open3d.core.Tensor(points))


def neighbors(points: numpy.ndarray) -> dict[str, Form]:
    def in_input_order(points: numpy.ndarray) -> tuple:
        return cKDTree(points).query(points, 16, workers=-1)

    def in_tree_order(points: numpy.ndarray) -> tuple:
        tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
        return tree.query(points[tree.indices], 16, workers=-1)

    runs = {"input order": in_input_order, "tree order": in_tree_order}
    return {name: Form(lambda: points.astype(numpy.float64), run, lambda found: summed(found[0])) for name, run in runs.items()}


def normals(points: numpy.ndarray) -> dict[str, Form]:
    search = open3d.geometry.KDTreeSearchParamKNN(30)
    return {
        "legacy": Form(lambda: legacy_cloud(points), lambda c: (c.estimate_normals(search), c.normals)[1], lambda n: summed(numpy.abs(n))),
        "tensor": Form(lambda: tensor_cloud(points), lambda c: (c.estimate_normals(30), c.point.normals)[1], lambda n: summed(abs(n.numpy()))),
    }


def denoise(points: numpy.ndarray) -> dict[str, Form]:
    return {
        "legacy": Form(lambda: legacy_cloud(points), lambda c: c.remove_statistical_outlier(20, 2), lambda kept: summed(kept[0].points)),
        "tensor": Form(
            lambda: tensor_cloud(points), lambda c: c.remove_statistical_outliers(20, 2), lambda kept: summed(kept[0].point.positions.numpy())
        ),
    }


def cluster(points: numpy.ndarray) -> dict[str, Form]:
    """The tensor API's DBSCAN only converts its cloud and calls this one."""
    radius = 1800 / math.sqrt(len(points))
    return {"legacy": Form(lambda: legacy_cloud(points), lambda c: c.cluster_dbscan(radius, 10), summed)}


def align(scans: dict[str, numpy.ndarray]) -> dict[str, Form]:
    """Point to plane within a distance of 1, with the target's normals. Beams without a return are left out beforehand."""
    returns = [scan[scan.any(axis=1) & numpy.isfinite(scan).all(axis=1)] for scan in (scans["source"], scans["target"])]
    legacy, tensor = open3d.pipelines.registration, open3d.t.pipelines.registration

    def with_legacy(clouds: list) -> numpy.ndarray:
        clouds[1].estimate_normals(open3d.geometry.KDTreeSearchParamKNN(20))
        return legacy.registration_icp(*clouds, 1, numpy.eye(4), legacy.TransformationEstimationPointToPlane()).transformation

    def with_tensor(clouds: list) -> numpy.ndarray:
        clouds[1].estimate_normals(20)
        return tensor.icp(*clouds, 1, estimation_method=tensor.TransformationEstimationPointToPlane()).transformation.numpy()

    def outcome(matrix: numpy.ndarray) -> dict:
        return {"transformation": matrix.tolist()}

    return {
        "legacy": Form(lambda: [*map(legacy_cloud, returns)], with_legacy, outcome),
        "tensor": Form(lambda: [*map(tensor_cloud, returns)], with_tensor, outcome),
    }


def time_once(form: Form) -> tuple[float, dict]:
    prepared = form.prepare()
    start = time.perf_counter()
    result = form.run(prepared)
    return time.perf_counter() - start, form.outcome(result)


def main(kind: str, path: str) -> None:
    forms = {job.__name__: job for job in (neighbors, normals, denoise, cluster, align)}[kind](numpy.load(path))
    first_runs = {name: time_once(form) for name, form in forms.items()}
    quickest = min(first_runs, key=lambda name: first_runs[name][0])
    seconds, outcome = [first_runs[quickest][0]], next(iter(first_runs.values()))[1]
    while len(seconds) < RUNS or (len(seconds) < MOST_RUNS and sum(seconds) < 2):
        seconds.append(time_once(forms[quickest])[0])
    library, version = ("SciPy", scipy.__version__) if kind == "neighbors" else ("Open3D", open3d.__version__)
    peer = {"name": library, "version": version, "device_name": f"{CORES} cores"}
    timing = {"name": quickest, "seconds": statistics.median(seconds), "runs": len(seconds)}
    print(json.dumps(peer | outcome | {"timings": [timing], "first_runs": {name: run[0] for name, run in first_runs.items()}}))


if __name__ == "__main__":
    main(*sys.argv[1:])
