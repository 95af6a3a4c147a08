package geom

import (
	"math"
	"testing"
)

func TestLookAtIsUprightWithAHorizontalFieldOfView(t *testing.T) {
	camera, err := LookAt(Vec3{1, 2, 3}, Vec3{1, 9, 3}, Vec3{0, 0, 1}, 90, 200, 100)
	if err != nil {
		t.Fatal(err)
	}
	for pixel, want := range map[Vec3]Vec3{{100, 50, 1}: {0, 1, 0}, {200, 50, 1}: {1, 1, 0}, {100, 0, 1}: {0, 1, 0.5}} {
		if got := camera.Unprojection().Apply(pixel); got.Sub(want).Length() > 1e-12 {
			t.Errorf("pixel %v looks along %v, want %v", pixel, got, want)
		}
	}
}

func TestLookAtRefusesCamerasWithoutRays(t *testing.T) {
	x, z := Vec3{1, 0, 0}, Vec3{0, 0, 1}
	for name, c := range map[string]struct {
		target, up Vec3
		fov        float64
		width      int
	}{
		"no direction": {Vec3{}, z, 60, 9}, "up along the view": {z, z, 60, 9}, "no up": {x, Vec3{}, 60, 9},
		"NaN angle": {x, z, math.NaN(), 9}, "flat angle": {x, z, 180, 9}, "no pixels": {x, z, 60, 0}, "too wide": {x, z, 60, MaxImageSide + 1},
	} {
		if _, err := LookAt(Vec3{}, c.target, c.up, c.fov, c.width, 9); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}
