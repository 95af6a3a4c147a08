package fusion_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/meshtest"
)

func ExampleMeshField() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }()

	field := &geom.Field{Spacing: geom.Vec3{1, 1, 1}, Counts: [3]int{3, 3, 3}, Values: slices.Repeat([]float32{1}, 27)}
	field.Values[13] = -3 // only the middle is inside
	mesh, err := fusion.MeshField(ctx, device, field, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mesh.Len(), "triangles, up to", mesh.Bounds().Max)
	// Output: 8 triangles, up to [1.75 1.75 1.75]
}

func TestAFieldsSurfaceClosesOnItsRim(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, counts := range [][3]int{{2, 2, 2}, {7, 8, 9}, {16, 17, 15}, {41, 48, 40}} {
			// All is inside but for one corner, so most blocks are far from any change of sign within the field.
			field := &geom.Field{Origin: geom.Vec3{-5, 0, 5}, Spacing: geom.Vec3{1, 2, 0.5}, Counts: counts}
			field.Values = slices.Repeat([]float32{-1}, counts[0]*counts[1]*counts[2])
			field.Values[0] = float32(math.Inf(1))
			mesh, err := fusion.MeshField(t.Context(), dev, field, 0)
			if err == nil {
				err = meshtest.CheckSolid(mesh)
			}
			if err != nil {
				t.Fatalf("%v: %v", counts, err)
			}
			size := geom.Vec3{float64(counts[0] - 1), 2 * float64(counts[1]-1), 0.5 * float64(counts[2]-1)}
			if box := mesh.Bounds(); box.Min.Sub(field.Origin).Length() > 0.01 || box.Max.Sub(field.Origin.Add(size)).Length() > 0.01 {
				t.Errorf("%v: the bounds are %v", counts, box)
			}
		}
	})
}
