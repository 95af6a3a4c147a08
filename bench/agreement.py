"""Decides whether Voxcast and a peer gave the same output."""

from __future__ import annotations

import math

from programs import Failure
from results import NEIGHBOR_KINDS, Report, timing_in

# Two float32 tracers may differ on the few rays in a million that graze a silhouette or an edge.
RAY_TOLERANCE = 2e-5
# OctoMap walks in float32 and Voxcast in fixed point, so they differ on voxels whose edge a beam grazes.
VOXEL_TOLERANCE = 1e-3
# Voxcast rounds the means of float32 points to float32, and Open3D keeps float64.
MEAN_TOLERANCE = 1e-7
# NumPy and Go add the same numbers in different orders.
ORDER_TOLERANCE = 1e-9
# PDAL prints ten digits.
PRINTED_TOLERANCE = 2e-9
# Of the sums of the distances, the normals' components, the kept coordinates and the ids. Open3D may find normals in float32.
SUM_TOLERANCES = {"neighbors": 1e-10, "normals": 1e-5, "denoise": 1e-9, "cluster": 0}
# Two good fits of a pair of sweeps differ by less, in their unit and in degrees.
SHIFT_TOLERANCE, TURN_TOLERANCE = 0.06, 0.6
# Open3D's blocks may be larger than ours, and it leaves out an image's last row and column.
AREA_TOLERANCE = 0.02


def apart(a: list[list[float]], b: list[list[float]]) -> tuple[float, float]:
    """Returns the distance between two rigid motions' translations, and the degrees between their rotations."""
    trace = sum(a[row][column] * b[row][column] for row in range(3) for column in range(3))
    return math.dist([row[3] for row in a], [row[3] for row in b]), math.degrees(math.acos(max(-1, min(1, (trace - 1) / 2))))


def require_agreement(kind: str, ours: Report, peer: Report) -> None:
    def require(what: str, got: float | str, want: float | str, tolerance: float = 0) -> None:
        if got != want and not (tolerance and math.isclose(float(got), float(want), rel_tol=tolerance)):
            raise Failure(f"the outputs differ: {what} is {got} in Voxcast and {want} in {peer['name']}")

    if kind == "torus":
        for timing in ours["timings"]:
            for key, want in timing_in(peer, timing["name"]).get("outcome", {}).items():
                require(f"'{key}' of {timing['name']}", timing.get("outcome", {}).get(key, 0), want, RAY_TOLERANCE)
    elif kind == "occupancy":
        if ours["voxels"] != peer["voxcast_voxels"]:
            raise Failure(f"the timed run knows {ours['voxels']} voxels, but the compared one {peer['voxcast_voxels']}")
        for state in ("occupied", "free"):
            count, differing = peer[state]["voxels"], peer[state]["differing"]
            if differing > VOXEL_TOLERANCE * count:
                raise Failure(f"the outputs differ: OctoMap has {count:,} {state} voxels, and {differing:,} are {state} in only one map")
    elif kind == "align":
        for timing in ours["timings"]:
            shift, turn = apart(timing["transformation"], peer["transformation"])
            if not (shift <= SHIFT_TOLERANCE and turn <= TURN_TOLERANCE):
                raise Failure(f"the outputs differ: the fit of {timing['name']} is {shift:.3g} and {turn:.3g} degrees from {peer['name']}'s")
    elif kind == "room":
        require("the mesh's area", timing_in(ours, "mesh")["outcome"]["sum"], peer["area"], AREA_TOLERANCE)
    elif kind in NEIGHBOR_KINDS:
        ours_sum = timing_in(ours, NEIGHBOR_KINDS[kind]).get("outcome", {}).get("sum", 0)
        require("the sum of the output", ours_sum, peer["sum"], SUM_TOLERANCES[kind])
    elif kind == "python":
        require("voxelize's checksum", ours["checksum"], peer["checksum"])
        for key, want in timing_in(peer, "downsample")["outcome"].items():
            require(f"'{key}' of downsample", timing_in(ours, "downsample")["outcome"][key], want, ORDER_TOLERANCE)
    elif kind == "laz":
        require("the number of points", ours["points"], peer["points"])
        for axis, name in enumerate("xyz"):
            require(f"the mean of {name}", ours["mean"][axis], peer["mean"][axis], PRINTED_TOLERANCE)
    else:
        require("the number of voxels", ours["voxels"], peer["voxels"])
        if kind == "downsample":
            require("the sum of the coordinates", ours["timings"][0]["outcome"]["sum"], peer["sum"], MEAN_TOLERANCE)
        else:
            require("the checksum", ours["checksum"], peer["checksum"])
