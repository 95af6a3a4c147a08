package device

import "github.com/voxcast/voxcast/internal/compute/gpu"

var (
	moveBits      = gpu.Declare("device/move_bits", gpu.Reads("source listed"), gpu.Writes("moved misfit"), gpu.Flags("LISTED CHECKED"))
	decodeNumbers = gpu.Declare("device/decode_numbers", gpu.Reads("source"), gpu.Writes("moved"))
	encodeNumbers = gpu.Declare("device/encode_numbers", gpu.Reads("source"), gpu.Writes("moved misfit"))
)
