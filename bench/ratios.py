"""Prints one workload's times beside its baseline's. Usage: ratios.py VOXCAST.json PEER.json"""

import json
import math
import sys
from pathlib import Path

# Two float32 tracers may differ on the few rays in a million that graze a silhouette or an edge.
TOLERANCE = 2e-5
# OctoMap walks in float32 and Voxcast in fixed point, so they differ on voxels whose edge a beam grazes.
VOXEL_TOLERANCE = 1e-3
# Voxcast rounds the means of float32 points to float32, and Open3D keeps float64.
MEAN_TOLERANCE = 1e-7

report, peer = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
(ours,) = report["workloads"]
kind = ours["name"].partition("-")[0]
peer_name = {"torus": "Embree", "occupancy": "OctoMap", "downsample": "Open3D"}.get(kind, "CUDA")
if kind == "downsample":
    peer |= {"device_name": f"the host, version {peer['version']}", "timings": [{"name": "host_to_host", "seconds": peer["seconds"]}]}
peer_timings = {timing["name"]: timing for timing in peer["timings"]}

if kind == "downsample":
    total = ours["timings"][0]["outcome"]["sum"]
    if ours["voxels"] != peer["voxels"] or not math.isclose(total, peer["sum"], rel_tol=MEAN_TOLERANCE):
        sys.exit(
            f"{ours['name']}: the outputs differ: Voxcast has {ours['voxels']} points whose coordinates sum to {total}, "
            f"Open3D has {peer['voxels']} and {peer['sum']}"
        )
    print(f"{ours['name']}: {ours['voxels']:,} points remain; their number and the sum of their coordinates agree")
elif kind == "torus":
    for timing in ours["timings"]:
        for key, want in peer_timings[timing["name"]].get("outcome", {}).items():
            got = timing.get("outcome", {}).get(key, 0)
            if not math.isclose(got, want, rel_tol=TOLERANCE):
                sys.exit(f"torus: the outputs of {timing['name']} differ: '{key}' is {got} in Voxcast and {want} in Embree")
    print(f"torus: {ours['triangles']:,} triangles; hits, points inside and summed distances agree")
elif kind == "occupancy":
    if ours["voxels"] != peer["voxcast_voxels"]:
        sys.exit(f"occupancy: the timed run knows {ours['voxels']} voxels, but the compared one {peer['voxcast_voxels']}")
    for state in ("occupied", "free"):
        count, differing = peer[state]["voxels"], peer[state]["differing"]
        words = f"occupancy: OctoMap has {count:,} {state} voxels; {differing:,} are {state} in only one of the two maps"
        if differing > VOXEL_TOLERANCE * count:
            sys.exit(words + ", which is too many")
        print(words)
elif ours["checksum"] != peer["checksum"]:
    sys.exit(
        f"{ours['name']}: the outputs differ: Voxcast has {ours['voxels']} voxels and checksum {ours['checksum']}, "
        f"CUDA has {peer['voxels']} and {peer['checksum']}"
    )
else:
    print(f"{ours['name']}: {ours['voxels']:,} voxels, identical outputs ({ours['checksum']})")

print(f"  Voxcast on {report['device_name']} ({report['device']}), {peer_name} on {peer['device_name']}")
for timing in ours["timings"]:
    name, seconds = timing["name"], timing["seconds"]
    baseline = peer_timings[name]["seconds"]
    if "count" in timing:
        millions = timing["count"] / 1e6
        ratio = f"{baseline / seconds:6.2f} times its speed ({millions / seconds:.2f} and {millions / baseline:.2f} M{timing['unit']}/s)"
    elif kind == "downsample":
        ratio = f"{baseline / seconds:6.2f} times its speed"
    else:
        ratio = f"ratio {seconds / baseline:.2f}"
    print(f"  {name:<15} Voxcast {seconds * 1e3:9.3f} ms   {peer_name} {baseline * 1e3:9.3f} ms   {ratio}")
    for stage in timing.get("stages", []):
        print(f"    {stage['name']:<20} {stage['seconds'] * 1e3:9.3f} ms on the GPU")
if "working_bytes_per_point" in ours:
    print(f"  Voxcast's device memory beyond input and output: {ours['working_bytes_per_point']:.1f} bytes a point")
