package ply

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/voxcast/voxcast/format/internal/flat"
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
func WriteGrid(w io.Writer, voxels *geom.Voxels) error {
	if _, err := fmt.Fprintf(w, gridHeader, voxels.Len()); err != nil {
		return err
	}
	placement := struct {
		Origin   geom.Vec3
		Rotation geom.Mat3
		Size     float64
	}{voxels.Origin, geom.Identity(), voxels.Size}
	if err := binary.Write(w, binary.LittleEndian, placement); err != nil {
		return err
	}
	var row [3*8 + 3]byte
	for i := range voxels.Len() {
		for axis := range 3 {
			binary.LittleEndian.PutUint64(row[8*axis:], math.Float64bits(float64(voxels.Index[3*i+axis])))
			if len(voxels.Colors) > 0 {
				row[3*8+axis] = flat.Level[uint8](voxels.Colors[3*i+axis])
			}
		}
		if _, err := w.Write(row[:]); err != nil {
			return err
		}
	}
	return nil
}
