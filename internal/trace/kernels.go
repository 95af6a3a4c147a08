package trace

import "github.com/voxcast/voxcast/internal/compute/gpu"

// castAnswers are the buffers of wgsl/lib/answers.wgsl.
var castAnswers = gpu.Writes("t_hit geometry_ids primitive_ids uvs normals blocked cursors listed listed_uvs")

var (
	castGridKernel = gpu.Declare("trace/cast_grid", gpu.Reads("rays nodes rows"), castAnswers,
		gpu.OneOf(nearestHit, anyHit, everyHit), gpu.Flags("DOUBLE EYE"), gpu.Unbounded)
	castMeshKernel = gpu.Declare("trace/cast_mesh", gpu.Reads("rays nodes triangles"), castAnswers,
		gpu.OneOf(nearestHit, anyHit, everyHit), gpu.Flags("DOUBLE"), gpu.OneOf("", "SHARING", "SHARING SLENDER"), gpu.Narrow, gpu.Unbounded)
	closestKernel   = gpu.Declare("trace/closest", gpu.Reads("points order nodes triangles"), gpu.Writes("hints answers"), gpu.Flags("SLENDER"), gpu.Unbounded)
	shortlistKernel = gpu.Declare("trace/shortlist",
		gpu.Reads("points order nodes triangles splits"), gpu.Writes("shortlists"), gpu.Flags("SLENDER"), gpu.Unbounded)
	insideClosedKernel = gpu.Declare("trace/inside_closed",
		gpu.Reads("points order nodes triangles weights splits"), gpu.Writes("turns"), gpu.Flags("SLENDER"), gpu.Unbounded)
	insideParityKernel = gpu.Declare("trace/inside_parity",
		gpu.Reads("points order nodes triangles directions"), gpu.Writes("answers"), gpu.Flags("SLENDER"), gpu.Unbounded)
	insideWindingKernel = gpu.Declare("trace/inside_winding", gpu.Reads("points order items"), gpu.Writes("turns answers"), gpu.Unbounded)
	lightRaysKernel     = gpu.Declare("trace/light_rays", gpu.Reads("rays t_hit normals lifts"), gpu.Writes("light_rays"), gpu.Flags("DOUBLE LIFTS"))
	listSortKernel      = gpu.Declare("trace/list_sort", gpu.Reads("splits"), gpu.Writes("listed listed_uvs"), gpu.Unbounded)
	meshColorsKernel    = gpu.Declare("trace/mesh_colors",
		gpu.Reads("geometry_ids primitive_ids uvs splits corners vertex_colors"), gpu.Writes("colors"))
	pointKeysKernel     = gpu.Declare("trace/point_keys", gpu.Reads("points order"), gpu.Writes("keys"))
	sensorRaysKernel    = gpu.Declare("trace/sensor_rays", gpu.Reads("row_angles column_angles"), gpu.Writes("rays"), gpu.Flags("SPINNING"))
	sheetsKernel        = gpu.Declare("trace/sheets", gpu.Reads("rays geometry_ids cells nodes"), gpu.Writes("normals lifts"))
	smoothNormalsKernel = gpu.Declare("trace/smooth_normals",
		gpu.Reads("geometry_ids primitive_ids uvs normals starts corner_normals"), gpu.Writes("smooth_normals"))
)
