package format_test

import (
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/geom"
)

// oneBlock has a plane across z, and another value at each sample.
func oneBlock() *geom.Volume {
	v := &geom.Volume{
		Origin: geom.Vec3{500000, 4000000, -4}, Size: 0.5, Truncation: 2, Blocks: [][3]int32{{-1, 2, 3}},
		FirstCamera:  &geom.Pose{Rotation: geom.Mat3{{0, 1, 0}, {0, 0, -1}, {-1, 0, 0}}, Position: geom.Vec3{500001, 4000002, 3}},
		Georeference: &geom.Georeference{Unit: "foot"},
	}
	for i := range v.Len() {
		v.Distances, v.Weights = append(v.Distances, float32(i/64)/2-1.75), append(v.Weights, float32(i)/3)
		v.Colors = append(v.Colors, float32(i)/512, 0.1, 1)
	}
	return v
}

// Every later release must read this file, so it is never written again.
func TestVolumeOfVersion1Opens(t *testing.T) {
	got, err := format.ReadVolume(t.Context(), "testdata/volume-v1.npz")
	check(t, err)
	equal(t, got, oneBlock())
}

func TestVolumesComeBackExactly(t *testing.T) {
	plain := oneBlock()
	plain.Colors, plain.FirstCamera, plain.Georeference = nil, nil, nil
	empty := &geom.Volume{Size: 1, Truncation: 4, Blocks: [][3]int32{}, Distances: []float32{}, Weights: []float32{}, Colors: []float32{}}
	for _, want := range []*geom.Volume{oneBlock(), plain, empty} {
		path := save(t, written(t, "volume.npz", want))
		got, err := format.ReadVolume(t.Context(), path)
		check(t, err)
		equal(t, got, want)
		_, err = format.Open(t.Context(), path, format.Options{})
		equal(t, errors.Is(err, format.ErrVolume), true)
	}
}

// volumeArrays are as NumPy would make them, with one replaced or, if it has no data, left out.
func volumeArrays(other geom.NamedArray) []geom.NamedArray {
	arrays := []geom.NamedArray{
		other, named("block_index", []int64{1, 2, 3}, 1, 3), named("origin", []int64{0, 0, 0}, 3),
		named("distances", slices.Repeat([]float64{0.25}, 512), 1, 8, 8, 8), named("weights", make([]uint8, 512), 1, 8, 8, 8),
		named("voxel_size", []float64{1}), named("truncation", []float64{4}),
	}
	rest := slices.DeleteFunc(arrays[1:], func(a geom.NamedArray) bool { return a.Name == other.Name })
	if other.Data == nil {
		return rest
	}
	return arrays[:1+len(rest)]
}

func TestAVolumeMayComeFromNumPyInOtherTypes(t *testing.T) {
	got, err := format.ReadVolume(t.Context(), save(t, written(t, "volume.npz", volumeArrays(geom.NamedArray{}))))
	check(t, err)
	equal(t, got, &geom.Volume{Size: 1, Truncation: 4, Blocks: [][3]int32{{1, 2, 3}}, Distances: slices.Repeat([]float32{0.25}, 512), Weights: make([]float32, 512)})
}

func TestFaultyVolumesAreRefused(t *testing.T) {
	whole := written(t, "volume.npz", oneBlock())
	faults := map[string]string{
		"cut short":          whole[:len(whole)/2],
		"damaged":            whole[:1000] + "\x01\x02" + whole[1002:],
		"not a fused volume": written(t, "grid.npz", twoVoxels()),
	}
	for words, array := range map[string]geom.NamedArray{
		"but no weights":    {Name: "weights"},
		"must be [1 8 8 8]": named("distances", make([]float32, 512), 1, 512),
		"three columns":     named("block_index", []int32{1, 2, 3}, 3),
		"not fit 32 bits":   named("block_index", []int64{1 << 40, 2, 3}, 1, 3),
		"distance of NaN":   named("distances", slices.Repeat([]float64{math.NaN()}, 512), 1, 8, 8, 8),
		"weight of -1":      named("weights", slices.Repeat([]float32{-1}, 512), 1, 8, 8, 8),
		"colour of 255":     named("colors", slices.Repeat([]uint8{255}, 3*512), 1, 8, 8, 8, 3),
		"voxel size 0":      named("voxel_size", []float64{0}),
		"first camera":      named("first_camera", make([]float64, 16), 4, 4),
		"never existed":     named("format_version", []int32{0}),
	} {
		faults[words] = written(t, "volume.npz", volumeArrays(array))
	}
	for words, content := range faults {
		path := save(t, content)
		_, err := format.ReadVolume(t.Context(), path)
		wantError(t, err, path, words)
	}
}

func TestALaterVolumeAsksForAnUpdate(t *testing.T) {
	path := save(t, written(t, "volume.npz", []geom.NamedArray{named("block_index", []int32{1}), named("format_version", []int32{2})}))
	_, opening := format.Open(t.Context(), path, format.Options{})
	_, reading := format.ReadVolume(t.Context(), path)
	for _, err := range []error{opening, reading} {
		wantError(t, err, path, "volume's format has version 2")
		equal(t, errors.Is(err, format.ErrVersion), true)
	}
}

func FuzzVolume(f *testing.F) {
	fuzz(f, func(t *testing.T, content *io.SectionReader) error {
		archive, err := numpy.NewArchive(content)
		if err != nil {
			return err
		}
		volume, err := archive.Volume()
		if err == nil {
			check(t, volume.Validate())
		}
		return err
	}, written(f, "volume.npz", oneBlock()), written(f, "volume.npz", &geom.Volume{Size: 1, Truncation: 4}))
}
