package layer

import (
	"math"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
)

func TestASurveyOfSamplesAgreesWithOneOfAllPoints(t *testing.T) {
	dev, large, small := cpu(t), hills(5*surveySample, 12), hills(2000, 12)
	layers := []*Layer{load(t, dev, Input{Cloud: large}), load(t, dev, Input{Cloud: small})}
	if bounds, finite := large.Bounds(); layers[0].Info().Bounds != bounds || layers[0].Info().FinitePoints != finite {
		t.Errorf("got %+v, want %d points in %v", layers[0].Info(), finite, bounds)
	}
	whole := []*geom.Mesh{{Vertices: *large}, {Vertices: *small}}
	for n := 1; n <= 2; n++ {
		got, want := NewSurvey(layers[:n], geom.Vec3{}), picture.NewSceneSurvey(whole[:n], geom.Vec3{})
		if got.Points() != want.Points() || got.SmallestVoxelSize() != want.SmallestVoxelSize() || math.Abs(got.VoxelSize()/want.VoxelSize()-1) > 0.15 {
			t.Errorf("got %d points and a size of %g, want %d and %g", got.Points(), got.VoxelSize(), want.Points(), want.VoxelSize())
		}
	}
}

func TestUpIsTheDatasOwnUnlessItIsGiven(t *testing.T) {
	cloud := hills(100, 10)
	cloud.Frame = geom.YUpFrame
	layers := []*Layer{load(t, cpu(t), Input{Cloud: cloud})}
	for _, c := range [][2]geom.Vec3{{{0, 0, 2}, {0, 0, 1}}, {{}, {0, 1, 0}}, {{0, 0, 1}, {0, 0, 1}}, {{0, 1, 0}, {0, 1, 0}}} {
		if got := NewSurvey(layers, c[0]).Up(); got != c[1] {
			t.Errorf("asked for %v, got %v", c[0], got)
		}
	}
}
