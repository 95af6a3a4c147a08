package picture

import (
	"math"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestTheFixedSunIsThatOfTheAutomaticCamera(t *testing.T) {
	for _, up := range []geom.Vec3{{0, 0, 1}, {0, 1, 0}} {
		survey := NewSceneSurvey([]*geom.Mesh{boxMesh(geom.Vec3{}, geom.Vec3{4, 2, 1})}, up)
		camera, sun := defaultCamera(t, survey, 640, 480), survey.Sun()
		if right := camera.Rotation[0]; sun.Dot(up) < 0.5 || sun.Dot(right) > -0.5 || sun.Dot(up.Cross(right)) > -0.4 {
			t.Errorf("with %v up, the sun is towards %v; want above and behind the left shoulder", up, sun)
		}
	}
}

func TestTheSunFadesAsACameraEntersAScannedRoom(t *testing.T) {
	room := geom.NewCloud(append(shell(), slab(geom.Vec3{3, 2, 1}, geom.Vec3{5, 3, 1}, 0.05)...))
	scene, survey := stage(t, onCPU(t), &geom.Mesh{Vertices: *room})
	sunlight := func(y float64, sun geom.Vec3) float64 {
		view := PinholeView(must(geom.LookAt(geom.Vec3{5, y, 1.5}, geom.Vec3{5, 9, 1}, geom.Vec3{0, 0, 1}, 60, 8, 6)))
		return must(NewStudio(t.Context(), scene, survey, Style{Mode: Shaded, Sun: sun}, []View{view})).lighting.sunlight
	}
	for y, want := range map[float64]float64{-4: 1, -1.5: 0.5, 1: 0} {
		for _, sun := range []geom.Vec3{{}, survey.Sun()} {
			if got := sunlight(y, sun); math.Abs(got-want) > 0.02 {
				t.Errorf("at y = %g with the sun %v, its strength is %g; want %g", y, sun, got, want)
			}
		}
	}
	if got := sunlight(1, geom.Vec3{1, 0, 1}); got != 1 {
		t.Errorf("indoors, a chosen sun has a strength of %g", got)
	}
}
