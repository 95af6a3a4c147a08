package voxel

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	carveKernel             = gpu.Declare("voxel/carve", gpu.Reads("cells pixels"), gpu.Writes("marks"))
	voxelizeCapPointsKernel = gpu.Declare("voxel/voxelize_cap_points", gpu.Reads("splits kept_starts order"), gpu.Writes("point_indices"))
	voxelizeCapVoxelsKernel = gpu.Declare("voxel/voxelize_cap_voxels",
		gpu.Reads("splits first_voxels starts"), gpu.Writes("kept_starts kept_sizes"))
	voxelizeItemsKernel = gpu.Declare("voxel/voxelize_items", gpu.Reads("totals row_splits starts order"), gpu.Writes("first_voxels kept"))
)
