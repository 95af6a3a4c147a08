//go:build !amd64

package bvh

import "github.com/voxcast/voxcast/internal/compute/prim"

func narrowDown[T prim.Float](_ *[laneRoom]T, xyz []T) (extremes, rest []T) { return nil, xyz }

func moveMost[T prim.Float]([]float32, []T, *[6]float64, float64) (done int) { return 0 }
