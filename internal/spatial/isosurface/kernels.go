package isosurface

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	classifyKernel = gpu.Declare("isosurface/classify", gpu.Reads("around values weights cases"), gpu.Writes("cuts tallies"),
		gpu.Flags("WEIGHTED"), gpu.Constant("CASE_WORDS", caseWords))
	verticesKernel = gpu.Declare("isosurface/vertices", gpu.Reads("around starts cuts values colors"), gpu.Writes("crossings vertex_colors"),
		gpu.Flags("COLORED"), gpu.Constant("FRACTION_BITS", fractionBits), gpu.Constant("LEAST_FRACTION", leastFraction))
	trianglesKernel = gpu.Declare("isosurface/triangles", gpu.Reads("around starts cuts cases"), gpu.Writes("triangles"),
		gpu.Constant("CASE_WORDS", caseWords), gpu.Constant("EDGE_BITS", edgeBits))
)
