package grid

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	boxKernel      = gpu.Declare("grid/box", gpu.Reads("cells"), gpu.Writes("sides"))
	cellKeysKernel = gpu.Declare("grid/cell_keys", gpu.Reads("cells"), gpu.Writes("low high"),
		gpu.Flags("WIDE"), gpu.OneOf(byRows, byMorton, byPath))
	colorSumsKernel   = gpu.Declare("grid/color_sums", gpu.Reads("splits order colors"), gpu.Writes("sums"))
	denseKernel       = gpu.Declare("grid/dense", gpu.Writes("cells counts"))
	findPointsKernel  = gpu.Declare("grid/find_points", gpu.Reads("searched points"), gpu.Writes("marks"), gpu.Flags("DOUBLE"))
	findVoxelsKernel  = gpu.Declare("grid/find_voxels", gpu.Reads("searched cells"), gpu.Writes("marks"))
	meansKernel       = gpu.Declare("grid/means", gpu.Reads("starts sums"), gpu.Writes("counts means"), gpu.Flags("COLORS"))
	mergeVoxelsKernel = gpu.Declare("grid/merge_voxels", gpu.Reads("searched cells"), gpu.Writes("merged origins tags"))
	meshMarkKernel    = gpu.Declare("grid/mesh_mark", gpu.Reads("vertices triangles blocks owners"), gpu.Writes("masks places"),
		gpu.Constant("FRACTION_BITS", fractionBits))
	meshSplitKernel  = gpu.Declare("grid/mesh_split", gpu.Reads("blocks owners masks places"), gpu.Writes("next_blocks next_owners"))
	parentKeysKernel = gpu.Declare("grid/parent_keys", gpu.Reads("low high starts"), gpu.Writes("parent_low parent_high"),
		gpu.Flags("WIDE"))
	pyramidFindKernel  = gpu.Declare("grid/pyramid_find", gpu.Reads("low high"), gpu.Writes("found"), gpu.Flags("WIDE"))
	pyramidMergeKernel = gpu.Declare("grid/pyramid_merge", gpu.Reads("starts words"), gpu.Writes("merged"))
	treeLevelKernel    = gpu.Declare("grid/tree_level", gpu.Reads("starts low"), gpu.Writes("nodes"))
)
