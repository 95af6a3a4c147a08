package fusion_test

import (
	"math"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/meshtest"
)

func TestExactFramesGiveTrueSolids(t *testing.T) {
	const size = 0.02
	half := geom.Vec3{0.5, 0.3, 0.2}
	for _, shape := range []exactShape{
		exactSphere(0.3), exactBox("box", half, geom.Identity()), exactBox("turned box", half, geom.Rotation(geom.Vec3{20, 30, 40})),
	} {
		for place, centre := range map[string]geom.Vec3{" at zero": {}, " on the map": onTheMap} {
			t.Run(shape.name+place, func(t *testing.T) {
				frames, cpuVolume := shape.framesAround(t, centre, 32, 200, 150), 0.0
				devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
					mesh, err := volumeOfFrames(t, dev, fusion.Options{Size: size}, frames...).Mesh(t.Context(), fusion.MeshOptions{})
					if err != nil {
						t.Fatal(err)
					}
					if err := meshtest.CheckSolid(mesh); err != nil {
						t.Fatal(err)
					}
					off, volume := 0.0, meshtest.Volume(mesh)
					for i := range mesh.Vertices.Len() {
						off += math.Abs(shape.distance(mesh.Vertices.Point(i).Sub(centre))) / size / float64(mesh.Vertices.Len())
					}
					if !(off < 0.15 && math.Abs(volume/shape.volume-1) < 0.02) {
						t.Errorf("the vertices are %.2f voxels off on average, and the volume is %g, not %g", off, volume, shape.volume)
					}
					if devicetest.GPU(dev) == nil {
						cpuVolume = volume
					} else if cpuVolume > 0 && !(math.Abs(volume/cpuVolume-1) < 1e-4) {
						t.Errorf("the volume is %g, and %g on cpu", volume, cpuVolume)
					}
				})
			})
		}
	}
}
