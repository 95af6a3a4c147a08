package layer

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
)

func TestAPickDescribesTheVoxelsPoints(t *testing.T) {
	cloud := hills(6000, 20)
	classes, times := cloud.Attributes[0].Data.([]uint8), cloud.Attributes[1].Data.([]float64)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		m := build(t, dev, Look{Size: 0.7, Color: "classification"}, load(t, dev, Input{Cloud: cloud}))
		voxels := shown(t, m, 0)
		members := membersOf(cloud, voxels)
		for row := 0; row < voxels.Len(); row += 23 {
			top, center := cell(voxels.Index[3*row:]), voxels.Center(row)
			for k := top[2]; k < 99; k++ {
				if members[cell{top[0], top[1], k}] != nil {
					top[2] = k
				}
			}
			pick, rows, mean := pickBelow(t, m, center), members[top], geom.Vec3{}
			for _, row := range rows {
				mean = mean.Add(cloud.Point(row).Sub(mapOrigin).Scale(1 / float64(len(rows))))
			}
			center[2] = voxels.Origin[2] + float64(top[2]+1)*voxels.Size
			if *pick.Voxel != top || pick.Count != len(rows) || pick.Point.Sub(mapOrigin).Sub(mean).Length() > 1e-8 || pick.Position.Sub(center).Length() > 1e-4 {
				t.Fatalf("got %+v, want voxel %v with %d points around %v", pick, top, len(rows), mean)
			}
			class, time := float64(mostCommon(valuesAt(classes, rows))), meanWithin(valuesAt(times, rows), 0, 1e9)
			if got := pick.Attributes[0]; got != (Value{"classification", class, attribute.ClassName(class)}) || uint8(readLegend(m.Legend(), class)) != pick.Color[0] {
				t.Fatalf("got %+v, want class %g", pick, class)
			}
			if got := pick.Attributes[1:]; math.IsNaN(time) != (len(got) == 0) || (len(got) > 0 && math.Abs(got[0].Value-time) > 1e-5) {
				t.Fatalf("got %+v, want the time %f", got, time)
			}
		}
		far := 1.0
		if pick := must(m.Pick(t.Context(), voxels.Center(0).Add(geom.Vec3{0, 0, 50}), geom.Vec3{0, 0, -1}, raycast.Window{TFar: &far})); pick != nil {
			t.Errorf("past the window, got %+v", pick)
		}
	})
}

func TestPicksOfMeshesAndSavedGrids(t *testing.T) {
	mesh := square(4)
	mesh.Vertices.Attributes = []geom.NamedArray{attributeOf("wear", []float32{0, 8, 8, 0}), attributeOf("labels", []int32{1, 2, 3, 4})}
	saved := &geom.Voxels{Origin: geom.Vec3{100, 0, 0}, Size: 2, Index: []int32{4, 0, 0, -3, 1, 0}, Counts: []uint32{5, 9}, Colors: []float32{1, 1, 1, 0, 1, 0}}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		m := build(t, dev, Look{Size: 0.1}, load(t, dev, Input{Mesh: mesh}), load(t, dev, Input{Voxels: saved}))
		for p, want := range map[geom.Vec3]string{
			{95, 3, 0}: `{"layer":1,"position":[95,3,2],"point":[95,3,1],"voxel":[-3,1,0],"count":9,"color":[0,255,0],"rgb":[0,255,0],"attributes":[]}`,
			{50, 0, 0}: `null`,
		} {
			if got := string(must(json.Marshal(pickBelow(t, m, p)))); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		}
		pick := pickBelow(t, m, geom.Vec3{3, 0.5, 0})
		if *pick.Triangle != 0 || pick.Voxel != nil || pick.Point.Sub(geom.Vec3{3, 0.5, 0.75}).Length() > 1e-5 ||
			math.Abs(pick.Attributes[0].Value-6) > 1e-5 || pick.Attributes[1].Value != 2 {
			t.Errorf("got %+v", pick)
		}
	})
}
