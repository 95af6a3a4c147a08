package picture

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	lightBlurKernel   = gpu.Declare("picture/light_blur", gpu.Reads("t_hit normals sun_blocked sky_blocked"), gpu.Writes("light_map"))
	paintMapKernel    = gpu.Declare("picture/paint_map", gpu.Reads("t_hit normals geometry_ids primitive_ids"), gpu.Writes("pixels"))
	paintShadedKernel = gpu.Declare("picture/paint_shaded",
		gpu.Reads("rays t_hit normals smooth_normals colors light_map"), gpu.Writes("film pixels"))
)
