"""Times the Python package and Open3D on one array, and prints both sides as one JSON object: open3d_calls.py FRAME.npz DEVICE.

Both clocks start from the array, in the type that Open3D takes most quickly: float64, or float32 for its tensors.
Open3D's results stay in its own objects.
The script fails unless both sides give the same cells and points.
"""

from __future__ import annotations

import json
import sys

import numpy
import open3d
import voxcast

from open3d_downsample import compare, in_voxel_order
from python_calls import THINNING, device_of, measure

# A power of two, at which the two rules for a cell agree to the bit.
SIZE = 0.125
# Its tensors are added up in float32.
FLOAT32_SUMS = 1e-5


def by_z_y_x(cells: numpy.ndarray) -> numpy.ndarray:
    return numpy.lexsort(cells.T)


def main(narrow: numpy.ndarray, device: str) -> None:
    points = narrow.astype(numpy.float64)
    low, high = numpy.floor(points.min(axis=0)), numpy.floor(points.max(axis=0)) + 1

    def legacy() -> open3d.geometry.PointCloud:
        return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))

    calls = {
        # ml.ops.voxelize is in few builds of Open3D. This call finds the cells, but does not list their points as ours does.
        "voxelize": (
            lambda: voxcast.voxelize(points, size=SIZE, min=low, max=high, device=device),
            lambda: open3d.geometry.VoxelGrid.create_from_point_cloud_within_bounds(legacy(), SIZE, low, high),
        ),
        "downsample": (lambda: voxcast.downsample(points, size=THINNING, device=device), lambda: legacy().voxel_down_sample(THINNING)),
        "downsample_world": (
            lambda: voxcast.downsample(narrow, size=THINNING, origin="world", device=device),
            lambda: open3d.t.geometry.PointCloud(open3d.core.Tensor.from_numpy(narrow)).voxel_down_sample(THINNING),
        ),
    }
    (voxels, thinned, in_world), our_timings = zip(*[measure(name, ours) for name, (ours, _) in calls.items()])
    (grid, cloud, tensors), their_timings = zip(*[measure(name, theirs) for name, (_, theirs) in calls.items()])

    cells = numpy.array([voxel.grid_index for voxel in grid.get_voxels()])
    if not numpy.array_equal(voxels["voxel_coords"], cells[by_z_y_x(cells)]):
        raise SystemExit(f"the cells differ: Voxcast has {len(voxels['voxel_coords'])}, and Open3D {len(cells)}")
    compare(thinned["points"], in_voxel_order(numpy.asarray(cloud.points), points, THINNING))
    means = tensors.point.positions.numpy()
    compare(in_world["points"], means[by_z_y_x(numpy.floor(means / THINNING))], FLOAT32_SUMS)
    peer = {"name": "Open3D", "version": open3d.__version__, "device_name": "the processor", "timings": their_timings}
    print(json.dumps({"ours": device_of(device, voxels, thinned, in_world) | {"timings": our_timings}, "peer": peer}))


if __name__ == "__main__":
    main(numpy.load(sys.argv[1])["points"], sys.argv[2])
