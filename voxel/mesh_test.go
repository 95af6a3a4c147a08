package voxel_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/meshtest"
	"github.com/voxcast/voxcast/voxel"
)

func solidOf(t *testing.T, dev *engine.Device, voxels *geom.Voxels) *geom.Mesh {
	t.Helper()
	grid, err := voxel.GridFromVoxels(t.Context(), dev, voxels)
	if err != nil {
		t.Fatal(err)
	}
	mesh, err := grid.Mesh(t.Context())
	if err = errors.Join(err, grid.Close()); err == nil {
		err = meshtest.CheckSolid(mesh)
	}
	if err != nil {
		t.Fatal(err)
	}
	return mesh
}

// cellsWhere lists some of those from -12 to 11 along each axis.
func cellsWhere(holds func(x, y, z int32) bool) (index []int32) {
	for i := range int32(24 * 24 * 24) {
		if x, y, z := i%24-12, i/24%24-12, i/(24*24)-12; holds(x, y, z) {
			index = append(index, x, y, z)
		}
	}
	return index
}

func TestAGridsMeshHasAboutItsVolume(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	shapes := map[string]struct {
		index     []int32
		tolerance float64
	}{
		"one voxel":         {[]int32{7, -8, 0}, 1e-4},
		"two at an edge":    {[]int32{-1, -1, 3, 0, 0, 3}, 1e-4},
		"two at a corner":   {[]int32{7, 7, 7, 8, 8, 8}, 1e-4},
		"a chessboard":      {cellsWhere(func(x, y, z int32) bool { return (x+y+z)&1 == 0 && max(x, y, z) < 1 }), 1e-4},
		"a row":             {cellsWhere(func(_, y, z int32) bool { return y == 0 && z == -1 }), 0.03},
		"a sheet":           {cellsWhere(func(x, _, _ int32) bool { return x == 7 }), 0.05},
		"a ball":            {cellsWhere(func(x, y, z int32) bool { return x*x+y*y+z*z < 120 }), 0.01},
		"half of all cells": {cellsWhere(func(_, _, _ int32) bool { return random.IntN(2) == 0 }), 0.2},
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for name, shape := range shapes {
			voxels := &geom.Voxels{Origin: geom.Vec3{500000, 5400000, 100}, Size: 0.5, Index: shape.index}
			if share := meshtest.Volume(solidOf(t, dev, voxels)) / (0.125 * float64(voxels.Len())); math.Abs(share-1) > shape.tolerance {
				t.Errorf("%s has %g of its voxels' volume", name, share)
			}
		}
	})
}

func TestAGridsMeshLiesOnItsFacesInTheirColors(t *testing.T) {
	voxels := &geom.Voxels{Origin: geom.Vec3{10, 20, 30}, Size: 2}
	voxels.Index = cellsWhere(func(x, y, z int32) bool { return min(x, y, z) >= -8 && max(x, y, z) < 0 })
	for _, index := range voxels.Index {
		voxels.Colors = append(voxels.Colors, float32(-index)/8)
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		mesh := solidOf(t, dev, voxels)
		if box := mesh.Bounds(); box != (geom.Box{Min: geom.Vec3{-6, 4, 14}, Max: voxels.Origin}) {
			t.Errorf("the bounds are %v", box)
		}
		for i := range mesh.Vertices.Len() {
			for axis, x := range mesh.Vertices.Point(i).Sub(voxels.Origin) {
				if got, want := mesh.Vertices.Colors[3*i+axis], float32(-min(math.Floor(x/2), -1)/8); got != want {
					t.Fatalf("the vertex at %v has %g in channel %d, want %g", mesh.Vertices.Point(i), got, axis, want)
				}
			}
		}
	})
}
