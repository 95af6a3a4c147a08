package numpy

import (
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// volumeVersion is saved with a volume, and changes when the meaning of its arrays does.
const volumeVersion = 1

// blockIndexName marks an archive as a volume, in every version.
const blockIndexName = "block_index"

const side = geom.BlockSide

// WriteVolume writes a volume as a .npz. The axes of its samples are block, z, y and x.
func WriteVolume(f *output.File, v *geom.Volume) error {
	arrays, err := VolumeArrays(v)
	if err != nil {
		return err
	}
	return writeArrays(f, arrays)
}

// VolumeArrays returns what WriteVolume writes.
func VolumeArrays(v *geom.Volume) ([]geom.NamedArray, error) {
	metadata, err := Metadata(&geom.Cloud{Georeference: v.Georeference})
	if err != nil {
		return nil, err
	}
	n := len(v.Blocks)
	index := make([]int32, 0, 3*n)
	for _, block := range v.Blocks {
		index = append(index, block[:]...)
	}
	arrays := []geom.NamedArray{
		{Name: blockIndexName, Array: geom.NewArray(index, n, 3)},
		{Name: "distances", Array: geom.NewArray(v.Distances, n, side, side, side)},
		{Name: "weights", Array: geom.NewArray(v.Weights, n, side, side, side)},
		{Name: "origin", Array: geom.NewArray(v.Origin[:], 3)},
		{Name: "voxel_size", Array: geom.NewArray([]float64{v.Size})},
		{Name: "truncation", Array: geom.NewArray([]float64{v.Truncation})},
		{Name: "format_version", Array: geom.NewArray([]int32{volumeVersion})},
	}
	if v.HasColor() {
		arrays = append(arrays, geom.NamedArray{Name: "colors", Array: geom.NewArray(v.Colors, n, side, side, side, 3)})
	}
	if pose := v.FirstCamera; pose != nil {
		matrix := []float64{15: 1}
		for row, rotation := range pose.Rotation {
			copy(matrix[4*row:], append(rotation[:], pose.Position[row]))
		}
		arrays = append(arrays, geom.NamedArray{Name: "first_camera", Array: geom.NewArray(matrix, 4, 4)})
	}
	return append(arrays, metadata...), nil
}

func (z *Archive) isVolume() bool {
	return z.has(blockIndexName) && !z.has("points") && !z.has("vertices")
}

// Volume reads what WriteVolume wrote. NumPy may have saved it again, with compression or in other types.
func (z *Archive) Volume() (*geom.Volume, error) {
	if !z.isVolume() {
		return nil, table.ErrNoVolume
	}
	if err := z.checkVersion("volume", volumeVersion); err != nil {
		return nil, err
	}
	for _, name := range []string{"distances", "weights", "origin", "voxel_size", "truncation"} {
		if !z.has(name) {
			return nil, fmt.Errorf("the archive has a volume's blocks but no %s; save that with them", name)
		}
	}
	v := new(geom.Volume)
	for _, read := range []func(*geom.Volume) error{z.readPlacement, z.readBlocks, z.readBlockValues, (*geom.Volume).Validate} {
		if err := read(v); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (z *Archive) readPlacement(v *geom.Volume) error {
	metadata, err := z.metadata()
	if err != nil {
		return err
	}
	var described table.Table
	metadata.describe(&described)
	v.Georeference = described.Georeference
	for _, length := range []struct {
		name string
		to   *float64
	}{{"voxel_size", &v.Size}, {"truncation", &v.Truncation}} {
		values, err := z.numbers(length.name, 1)
		if err != nil {
			return err
		}
		*length.to = values[0]
	}
	origin, err := z.numbers("origin", 3)
	if err != nil {
		return err
	}
	if v.Origin = geom.Vec3(origin); !z.has("first_camera") {
		return nil
	}
	matrix, err := z.numbers("first_camera", 16)
	if err != nil {
		return err
	}
	v.FirstCamera = new(geom.Pose)
	for row := range 3 {
		v.FirstCamera.Rotation[row], v.FirstCamera.Position[row] = geom.Vec3(matrix[4*row:]), matrix[4*row+3]
	}
	return nil
}

func (z *Archive) readBlocks(v *geom.Volume) error {
	a, err := z.array(blockIndexName)
	if err != nil {
		return inArray(blockIndexName, err)
	}
	if len(a.shape) != 2 || a.shape[1] != 3 {
		return inArray(blockIndexName, fmt.Errorf("its shape is %v; it needs three columns", a.shape))
	}
	need := memory.Need{Count: a.shape[0], Each: 2 * 4 * side * side * side, What: "blocks of the volume", Remedy: memory.Say("fuse it with a larger size")}
	if z.has("colors") {
		need.Each += 3 * 4 * side * side * side
	}
	if err := need.Check(0); err != nil {
		return err
	}
	index, err := a.integers()
	if err != nil {
		return inArray(blockIndexName, err)
	}
	v.Blocks = make([][3]int32, a.shape[0])
	for i, value := range index {
		if v.Blocks[i/3][i%3] = int32(value); int64(int32(value)) != value {
			return inArray(blockIndexName, fmt.Errorf("it holds %d, which does not fit 32 bits", value))
		}
	}
	return nil
}

func (z *Archive) readBlockValues(v *geom.Volume) (err error) {
	shape := []int{len(v.Blocks), side, side, side}
	if v.Distances, err = z.float32s("distances", shape); err == nil {
		v.Weights, err = z.float32s("weights", shape)
	}
	if err == nil && z.has("colors") {
		v.Colors, err = z.float32s("colors", append(shape, 3))
	}
	return err
}

func (z *Archive) float32s(name string, shape []int) ([]float32, error) {
	a, err := z.array(name)
	if err != nil {
		return nil, inArray(name, err)
	}
	if !slices.Equal(a.shape, shape) {
		return nil, inArray(name, fmt.Errorf("its shape is %v, and must be %v", a.shape, shape))
	}
	whole, err := a.whole()
	if err != nil {
		return nil, inArray(name, err)
	}
	if values, ok := whole.Data.([]float32); ok {
		return values, nil
	}
	return record.Floats[float32](whole.Data), nil
}
