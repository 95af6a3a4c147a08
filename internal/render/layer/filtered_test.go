package layer

import (
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func TestAConditionLeavesTheVoxelsOfThePointsThatPassAndTheLegendOfAll(t *testing.T) {
	cloud := hills(20000, 40)
	classes, _ := cloud.Attribute("classification")
	black := slices.Index(classes.Data.([]uint8), 77)
	classes.Data.([]uint8)[black] = 78
	clear(cloud.Colors[3*black:][:3])
	var rows []uint32
	for row, class := range classes.Data.([]uint8) {
		if class != 2 && cloud.Point(row)[2] <= 103 {
			rows = append(rows, uint32(row))
		}
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		all, passing := load(t, dev, Input{Cloud: cloud}), load(t, dev, Input{Cloud: device.TakeRows(cloud, rows)})
		compose := func(l *Layer, by, where string, previous *Model) *Model {
			styled := Styled{Layer: l, Size: 0.5, Coloring: Coloring{By: by, Up: geom.Vec3{0, 0, 1}}, Where: where}
			return closeLater(t, must(Compose(t.Context(), dev, []Styled{styled}, previous)))
		}
		const where = "classification != 2 && z <= 103"
		got := compose(all, "rgb", where, nil)
		if a, b := shown(t, got, 0), shown(t, compose(passing, "rgb", "", nil), 0); !slices.Equal(a.Index, b.Index) || !slices.Equal(a.Counts, b.Counts) || !slices.Equal(a.Colors, b.Colors) {
			t.Errorf("got %d voxels, unlike the %d of the points that pass", a.Len(), b.Len())
		}
		if lone := shown(t, compose(all, "auto", "classification == 78", got), 0); !slices.Equal(lone.Colors, []float32{0, 0, 0}) {
			t.Errorf("a black point has the colours %v", lone.Colors)
		}
		for _, by := range Colorings([]*Layer{all}) {
			next := compose(all, by, where, got)
			if inside(next, 0) != inside(got, 0) {
				t.Errorf("colouring by %s made the voxels again", by)
			}
			if want := compose(all, by, "", nil).Legend(); by != byDensity && !reflect.DeepEqual(next.Legend(), want) {
				t.Errorf("the legend is %v; want %v", next.Legend(), want)
			}
			if none := compose(all, by, "z > 999", next); none.Grid(0).Len() != 0 || pickBelow(t, none, cloud.Point(0)) != nil {
				t.Errorf("a condition that nothing passes left %d voxels", none.Grid(0).Len())
			}
		}
	})
}
