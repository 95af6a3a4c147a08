package prim

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	boundsKernel = gpu.Declare("prim/bounds", gpu.Reads("points"), gpu.Writes("tile_bounds"),
		gpu.Flags("DOUBLE"), gpu.Range("DIMS", 1, MaxDims))
	fillKernel       = gpu.Declare("prim/fill", gpu.Writes("filled"))
	gatherKernel     = gpu.Declare("prim/gather", gpu.Reads("source rows tags"), gpu.Writes("gathered"), gpu.Flags("TAGGED"))
	listMarkedKernel = gpu.Declare("prim/list_marked", gpu.Reads("places"), gpu.Writes("rows"))
	runsListKernel   = gpu.Declare("prim/runs_list", gpu.Reads("marks counts"), gpu.Writes("starts totals"))
	runsMarkKernel   = gpu.Declare("prim/runs_mark", gpu.Reads("low high kept"), gpu.Writes("marks counts"), gpu.Flags("WIDE"))
	scanRowsKernel   = gpu.Declare("prim/scan_rows", gpu.Writes("values"))
	scanTilesKernel  = gpu.Declare("prim/scan_tiles", gpu.Reads("totals"), gpu.Writes("values"))
	scanTotalsKernel = gpu.Declare("prim/scan_totals", gpu.Writes("values totals"))
	sortCountKernel  = gpu.Declare("prim/sort_count", gpu.Reads("low high"), gpu.Writes("table"), gpu.Flags("WIDE"))
	sortPassKernel   = gpu.Declare("prim/sort_pass",
		gpu.Reads("keys values halves"), gpu.Writes("table sorted_keys sorted_values sorted_halves"), gpu.OneOf("", "ROOMY", "WIDE"))
	sortUnpackKernel = gpu.Declare("prim/sort_unpack", gpu.Writes("order high"))
)
