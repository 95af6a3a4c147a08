"""Decides whether Voxcast and a peer gave the same output."""

from __future__ import annotations

import math

from programs import Failure
from results import Report, timing_in

# Two float32 tracers may differ on the few rays in a million that graze a silhouette or an edge.
RAY_TOLERANCE = 2e-5
# OctoMap walks in float32 and Voxcast in fixed point, so they differ on voxels whose edge a beam grazes.
VOXEL_TOLERANCE = 1e-3
# Voxcast rounds the means of float32 points to float32, and Open3D keeps float64.
MEAN_TOLERANCE = 1e-7
# PDAL prints ten digits.
PRINTED_TOLERANCE = 2e-9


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
