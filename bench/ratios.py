"""Prints one workload's times beside the CUDA baseline's. Usage: ratios.py VOXCAST.json CUDA.json"""

import json
import sys
from pathlib import Path

report, cuda = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
(ours,) = report["workloads"]
if ours["checksum"] != cuda["checksum"]:
    sys.exit(
        f"{ours['name']}: the outputs differ: Voxcast has {ours['voxels']} voxels and checksum {ours['checksum']}, "
        f"CUDA has {cuda['voxels']} and {cuda['checksum']}"
    )

print(f"{ours['name']}: {ours['voxels']:,} voxels, identical outputs ({ours['checksum']})")
print(f"  Voxcast on {report['device_name']} ({report['device']}), CUDA on {cuda['device_name']}")
cuda_seconds = {timing["name"]: timing["seconds"] for timing in cuda["timings"]}
for timing in ours["timings"]:
    name, seconds = timing["name"], timing["seconds"]
    baseline = cuda_seconds[name]
    print(f"  {name:<14} Voxcast {seconds * 1e3:9.3f} ms   CUDA {baseline * 1e3:9.3f} ms   ratio {seconds / baseline:.2f}")
    for stage in timing.get("stages", []):
        print(f"    {stage['name']:<20} {stage['seconds'] * 1e3:9.3f} ms on the GPU")
