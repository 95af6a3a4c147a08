package ply

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
)

// Open3D 0.19 skips the rotation, and later versions need it.
const gridHeader = `ply
format binary_little_endian 1.0
comment Created by Voxcast
element origin 1
property double x
property double y
property double z
element rotation 1
property double r00
property double r01
property double r02
property double r10
property double r11
property double r12
property double r20
property double r21
property double r22
element voxel_size 1
property double val
element vertex %d
property double x
property double y
property double z
property uchar red
property uchar green
property uchar blue
end_header
`

// WriteGrid writes voxels as Open3D's VoxelGrid does. Without colours they are black.
func WriteGrid(f *output.File, voxels *geom.Voxels) error {
	head, err := binary.Append(fmt.Appendf(nil, gridHeader, voxels.Len()), binary.LittleEndian, struct {
		Origin   geom.Vec3
		Rotation geom.Mat3
		Size     float64
	}{voxels.Origin, geom.Identity(), voxels.Size})
	if err == nil {
		err = f.Append(head)
	}
	if err != nil {
		return err
	}
	return f.AppendRows(voxels.Len(), func(block []byte, i int) []byte {
		var color [3]byte
		for axis := range 3 {
			block = binary.LittleEndian.AppendUint64(block, math.Float64bits(float64(voxels.Index[3*i+axis])))
			if len(voxels.Colors) > 0 {
				color[axis] = flat.Level(voxels.Colors[3*i+axis])
			}
		}
		return append(block, color[:]...)
	})
}
