package picture

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

const testWidth, testHeight = 160, 120

// renderDefault takes cloud to a picture with every default.
func renderDefault(t *testing.T, cloud *geom.Cloud, mode Mode) image.Image {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	survey := NewSurvey(cloud)
	dev, err := engine.Open(t.Context(), engine.Options{Device: "cpu"})
	check(err)
	defer func() { check(dev.Close()) }()
	grid, err := voxel.NewGrid(t.Context(), dev, cloud, voxel.GridOptions{Size: survey.VoxelSize()})
	check(err)
	defer func() { check(grid.Close()) }()
	scene, err := raycast.NewScene(t.Context(), dev, grid)
	check(err)
	defer func() { check(scene.Close()) }()
	camera := defaultCamera(t, survey, testWidth, testHeight)
	hits, err := Cast(t.Context(), scene, camera, mode)
	check(err)
	picture, err := Paint(t.Context(), hits, camera, survey, mode)
	check(err)
	return picture
}

// foreground counts the pixels of each colour but the background's.
func foreground(picture image.Image) map[color.RGBA]int {
	counts := map[color.RGBA]int{}
	for i := range testWidth * testHeight {
		counts[color.RGBAModel.Convert(picture.At(i%testWidth, i/testWidth)).(color.RGBA)]++
	}
	delete(counts, opaque(Survey{}.Lighting().Background))
	return counts
}

func TestDegenerateCloudsRenderInEveryMode(t *testing.T) {
	for name, test := range map[string]struct {
		xyz     []float64
		visible bool
	}{
		"empty":          {nil, false},
		"nothing finite": {[]float64{math.NaN(), 0, 0, 0, math.Inf(1), 0}, false},
		"one point":      {[]float64{700000, 5000000, 12}, true},
		"one place":      {slices.Repeat([]float64{1, 2, 3}, 50), true},
		"two points":     {[]float64{0, 0, 0, 1e-3, 0, 0}, true},
		"flat":           {flatGround(), true},
	} {
		for mode := range modeFields {
			if visible := len(foreground(renderDefault(t, geom.NewCloud(test.xyz), mode))) > 0; visible != test.visible {
				t.Errorf("%s, %s: visible is %v", name, mode, visible)
			}
		}
	}
}

func TestOwnColourIsKeptAndBlackFallsBackToHeight(t *testing.T) {
	cloud := geom.NewCloud(shell())
	plain := renderDefault(t, cloud, Shaded)
	var warm, cool bool
	for c := range foreground(plain) {
		warm, cool = warm || c.R/2 > c.B, cool || c.B/2 > c.R
	}
	if !warm || !cool {
		t.Error("a cloud without colour does not span the height ramp")
	}
	cloud.Colors = make([]float32, 3*cloud.Len())
	if share := differing(plain, renderDefault(t, cloud, Shaded)); share > 0 {
		t.Errorf("all-zero colour changes %g of the pixels", share)
	}
	cloud.Colors = slices.Repeat([]float32{1, 0, 0}, cloud.Len())
	for c := range foreground(renderDefault(t, cloud, Shaded)) {
		if c.R < 50 || c.G > 0 || c.B > 0 {
			t.Fatalf("a red cloud has a pixel of %v", c)
		}
	}
}

func differing(a, b image.Image) float64 {
	count := 0.0
	for i := range testWidth * testHeight {
		if x, y := i%testWidth, i/testWidth; a.At(x, y) != b.At(x, y) {
			count++
		}
	}
	return count / (testWidth * testHeight)
}

func TestNormalsOfABoxFaceTheCamera(t *testing.T) {
	counts := foreground(renderDefault(t, geom.NewCloud(shell()), Normal))
	top, front := color.RGBA{128, 128, 255, 255}, color.RGBA{128, 0, 128, 255}
	if counts[top] < 2000 || counts[front] < 1000 {
		t.Errorf("the colours are %v", counts)
	}
}

func TestReliefDarkensBehindAStepButNotOnASlope(t *testing.T) {
	camera, err := geom.LookAt(geom.Vec3{}, geom.Vec3{0, 1, 0}, geom.Vec3{0, 0, 1}, DefaultFOV, testWidth, testHeight)
	if err != nil {
		t.Fatal(err)
	}
	const step, row = 100, 60
	depths := make([]float32, testWidth*testHeight)
	for i := range depths {
		if depths[i] = 1; i%testWidth < step {
			depths[i] = 1 / (0.1 + 0.004*float32(i%testWidth))
		}
	}
	r := newRelief(depths, camera, Survey{}.Lighting())
	if slope, behind, before := r.brightness(30, row), r.brightness(step-1, row), r.brightness(step, row); slope < 0.999 || behind > 0.7 || before != 1 {
		t.Errorf("brightness is %g on the slope, %g behind the step and %g on it", slope, behind, before)
	}
}
