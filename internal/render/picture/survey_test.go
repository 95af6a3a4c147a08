package picture

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

// slab fills the box from low to high with a lattice of the given step.
func slab(low, high geom.Vec3, step float64) []float64 {
	var xyz []float64
	for x := low[0]; x <= high[0]+step/2; x += step {
		for y := low[1]; y <= high[1]+step/2; y += step {
			for z := low[2]; z <= high[2]+step/2; z += step {
				xyz = append(xyz, x, y, z)
			}
		}
	}
	return xyz
}

func flatGround() []float64 { return slab(geom.Vec3{}, geom.Vec3{10, 6, 0}, 0.05) }

// shell is a closed box of 10 by 6 by 3.
func shell() []float64 {
	size := geom.Vec3{10, 6, 3}
	var xyz []float64
	for axis := range 3 {
		var low geom.Vec3
		high := size
		low[axis], high[axis] = size[axis], 0
		xyz = slices.Concat(xyz, slab(geom.Vec3{}, high, 0.05), slab(low, size, 0.05))
	}
	return xyz
}

func moved(xyz []float64, by geom.Vec3) []float64 {
	xyz = slices.Clone(xyz)
	for i := range xyz {
		xyz[i] += by[i%3]
	}
	return xyz
}

func defaultCamera(t *testing.T, survey Survey, width, height int) geom.Camera {
	t.Helper()
	camera, err := survey.Camera(DefaultFOV, width, height)
	if err != nil {
		t.Fatal(err)
	}
	return camera
}

// footprint returns the box that the points fill in camera's image, where the image runs from 0 to 1.
func footprint(camera geom.Camera, xyz []float64) geom.Box {
	box := geom.EmptyBox()
	for point := range slices.Chunk(xyz, 3) {
		p := camera.Intrinsic.Mul(camera.Rotation).Apply(geom.Vec3(point).Sub(camera.Eye))
		box = box.Extend(geom.Vec3{p[0] / p[2] / float64(camera.Width), p[1] / p[2] / float64(camera.Height), p[2]})
	}
	return box
}

func TestVoxelSizeFollowsTheSpacing(t *testing.T) {
	for name, test := range map[string]struct {
		xyz     []float64
		spacing float64
	}{
		"plane":                 {flatGround(), 0.05},
		"repeated points":       {slices.Repeat(flatGround(), 3), 0.05},
		"outlier":               {append(flatGround(), 5000, 0, 900), 0.05},
		"map coordinates":       {moved(flatGround(), geom.Vec3{700000, 5000000, 0}), 0.05},
		"upright plane":         {slab(geom.Vec3{}, geom.Vec3{0, 300, 200}, 2), 2},
		"more than are sampled": {slab(geom.Vec3{}, geom.Vec3{8, 8, 0}, 0.01), 0.01},
	} {
		if size := surveyOf(geom.NewCloud(test.xyz)).VoxelSize(); size < test.spacing || size > 2.2*test.spacing {
			t.Errorf("%s: the size is %g for points %g apart", name, size, test.spacing)
		}
	}
}

func TestVoxelSizeKeepsFarOutliersCastable(t *testing.T) {
	const far = 3.04e6
	if size := surveyOf(geom.NewCloud(append(flatGround(), far, 0, 0))).VoxelSize(); far/size > 1<<20-2 {
		t.Errorf("size %g gives %g cells", size, far/size)
	}
}

func TestCameraFillsThePictureDespiteOutliers(t *testing.T) {
	for name, xyz := range map[string][]float64{
		"flat":            flatGround(),
		"hollow box":      shell(),
		"pole":            slab(geom.Vec3{}, geom.Vec3{0, 0, 30}, 0.1),
		"map coordinates": moved(shell(), geom.Vec3{700000, 5000000, 0}),
	} {
		survey := surveyOf(geom.NewCloud(append(slices.Clone(xyz), xyz[0]-4000, xyz[1], 900, math.NaN(), 0, 0)))
		for _, image := range [][2]int{{1280, 720}, {400, 900}} {
			box := footprint(defaultCamera(t, survey, image[0], image[1]), xyz)
			if slices.Min(box.Min[:]) < 0 || max(box.Max[0], box.Max[1]) > 1 || max(box.Size()[0], box.Size()[1]) < 0.6 {
				t.Errorf("%s at %v: the points cover %v", name, image, box)
			}
		}
	}
}

func TestDepthCameraScanIsUprightAndSeenFromItsSensor(t *testing.T) {
	cloud := geom.NewCloud(slab(geom.Vec3{-1, -0.7, 2}, geom.Vec3{1, 0.7, 2}, 0.02))
	cloud.Frame = geom.CameraFrame
	camera := defaultCamera(t, surveyOf(cloud), 640, 480)
	if down, forward := camera.Rotation[1], camera.Rotation[2]; down[1] < 0.95 || forward[2] < 0.95 || camera.Eye.Length() > 0.5 {
		t.Errorf("the camera is at %v with down %v and forward %v", camera.Eye, down, forward)
	}
}

func TestOnlyRoomsAreSeenFromInside(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var fog []float64
	for range 20000 {
		fog = append(fog, 10*random.Float64(), 6*random.Float64(), 3*random.Float64())
	}
	desk := slab(geom.Vec3{3, 2, 1}, geom.Vec3{5, 3, 1}, 0.05)
	flatRoof := slab(geom.Vec3{3, 2, 3}, geom.Vec3{6, 4, 3}, 0.05)
	inside := geom.Box{Max: geom.Vec3{10, 6, 3}}
	for name, test := range map[string]struct {
		xyz    []float64
		inside bool
	}{
		"furnished room":     {append(shell(), desk...), true},
		"hollow box":         {shell(), false},
		"solid":              {fog, false},
		"shelter on a field": {slices.Concat(flatGround(), flatRoof, desk), false},
	} {
		eye := defaultCamera(t, surveyOf(geom.NewCloud(test.xyz)), 640, 480).Eye
		if (inside.Extend(eye) == inside) != test.inside {
			t.Errorf("%s: the eye is at %v", name, eye)
		}
	}
}

func TestImpossibleCamerasAreErrors(t *testing.T) {
	survey := surveyOf(geom.NewCloud(flatGround()))
	for _, lens := range [][3]int{{0, 640, 480}, {180, 640, 480}, {60, 0, 480}, {60, 640, 0}} {
		if _, err := survey.Camera(float64(lens[0]), lens[1], lens[2]); err == nil {
			t.Errorf("field of view and image %v gave a camera", lens)
		}
	}
}

func surveyOf(cloud *geom.Cloud) Survey {
	return NewSceneSurvey([]*geom.Mesh{{Vertices: *cloud}}, geom.Vec3{})
}
