package layer

import (
	"context"
	"errors"
	"iter"
	"math"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/voxel"
)

func TestLayersWithLittleOrNothingToShow(t *testing.T) {
	nan := math.NaN()
	cloud := func(xyz ...float64) Input {
		c := geom.NewCloud(xyz)
		c.Attributes = []geom.NamedArray{attributeOf("labels", make([]int32, c.Len())), attributeOf("intensity", make([]float32, c.Len()))}
		return Input{Cloud: c}
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for name, c := range map[string]struct {
			in     Input
			voxels int
		}{
			"no points": {cloud(), 0}, "all NaN": {cloud(nan, 0, 0, 1, math.Inf(1), 1), 0}, "no voxels": {Input{Voxels: &geom.Voxels{Size: 1}}, 0},
			"one point": {cloud(7e5, 5e6, 3), 1}, "one place": {cloud(7e5, 5e6, 3, 7e5, 5e6, 3, nan, nan, nan), 1},
		} {
			l := load(t, dev, c.in)
			if l.Info().Bounds.IsEmpty() != (c.voxels == 0) {
				t.Errorf("%s: got %+v", name, l.Info())
			}
			for _, by := range Colorings([]*Layer{l}) {
				m := build(t, dev, Look{Color: by}, l, load(t, dev, Input{Mesh: new(geom.Mesh)}))
				root, pick := must(m.Tile(t.Context(), 0, RootKey)), pickBelow(t, m, geom.Vec3{7e5, 5e6, 3})
				if len(root.Cells) != 4*c.voxels || (pick == nil) != (c.voxels == 0) || (m.Legend() == nil) != (c.voxels == 0) || m.Mesh(1).Len() != 0 {
					t.Errorf("%s, by %s: got %+v, %+v and %+v", name, by, root, pick, m.Legend())
				}
			}
		}
		if pick := pickBelow(t, build(t, dev, Look{}), geom.Vec3{}); pick != nil {
			t.Errorf("without layers, got %+v", pick)
		}
	})
}

func TestFaultsNameTheLayer(t *testing.T) {
	dev, broken := cpu(t), square(1)
	broken.Triangles[4] = 9
	for cause, in := range map[string]Input{
		"exactly one":       {Cloud: hills(1, 1), Mesh: square(1)},
		"must be [N,3]":     {Cloud: &geom.Cloud{Points: geom.NewArray([]float32{1, 2}, 1, 2)}},
		"uses vertex 9":     {Mesh: broken},
		"must be a positiv": {Voxels: &geom.Voxels{Index: []int32{1, 2, 3}}},
	} {
		in.Name = "scan"
		if _, err := Load(t.Context(), dev, in); err == nil || !strings.HasPrefix(err.Error(), "scan: ") || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
	l := load(t, dev, Input{Name: "scan", Cloud: hills(100, 100)})
	for size, cause := range map[float64]string{-1: "positive", 1e-5: "use a size of at least"} {
		if _, err := Build(t.Context(), dev, []*Layer{l}, Look{Size: size}, nil); err == nil || !strings.HasPrefix(err.Error(), "scan: ") || !strings.Contains(err.Error(), cause) {
			t.Errorf("at size %g, got %v", size, err)
		}
	}
}

func TestModelsShareWhatIsUnchangedAndFreeItLast(t *testing.T) {
	cloud := hills(3000, 60)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		layers := []*Layer{load(t, dev, Input{Cloud: cloud})}
		next := func(look Look, previous *Model) *Model { return must(Build(t.Context(), dev, layers, look, previous)) }
		first := next(Look{Size: 0.5}, nil)
		recolored := next(Look{Size: 0.5, Color: "gps_time"}, first)
		same := next(Look{Size: 0.5, Color: "gps_time"}, recolored)
		resized := next(Look{Size: 1, Color: "gps_time"}, same)
		if inside(recolored, 0) != inside(first, 0) || same.parts[0].paint != recolored.parts[0].paint ||
			inside(resized, 0) == inside(same, 0) || resized.parts[0].pointShades != same.parts[0].pointShades {
			t.Error("something unchanged was made again, or something changed was kept")
		}
		want := must(closeLater(t, must(voxel.NewGrid(t.Context(), dev, cloud, voxel.GridOptions{Size: 0.5}))).Read(t.Context()))
		root := must(recolored.Tile(t.Context(), 0, RootKey))
		mustClose(t, layers[0])
		for _, m := range []*Model{resized, first, recolored, recolored} {
			mustClose(t, m)
		}
		if !reflect.DeepEqual(must(same.Grid(0).Read(t.Context())), want) || !reflect.DeepEqual(must(same.Tile(t.Context(), 0, RootKey)), root) ||
			pickBelow(t, same, cloud.Point(0)).Count == 0 {
			t.Error("the last model was harmed by closing the others")
		}
		mustClose(t, same)
		p := same.parts[0]
		_, tileErr := same.Tile(t.Context(), 0, RootKey)
		_, buildErr := Build(t.Context(), dev, layers, Look{Size: 0.5}, same)
		for i, err := range []error{
			tileErr, buildErr, p.points.value.cloud.Check(), p.voxels.value.grid.Cells.Check(), p.voxels.value.members.Order.Check(),
			p.pointShades.value.Check(), p.paint.value.colors.Check(), p.paint.value.levels.value[0].Check(),
		} {
			if !errors.Is(err, gpu.ErrClosed) {
				t.Errorf("check %d: after the last model, got %v", i, err)
			}
		}
	})
}

func TestAModelMayBeClosedWhileItIsInUse(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		layers := []*Layer{load(t, dev, Input{Cloud: hills(3000, 60)})}
		want := must(build(t, dev, Look{Size: 0.5}, layers...).Tile(t.Context(), 0, "r0"))
		m := build(t, dev, Look{Size: 0.5}, layers...)
		var users sync.WaitGroup
		for range 4 {
			users.Go(func() {
				next := must(Build(t.Context(), dev, layers, Look{Size: 0.5}, m))
				if tile, err := m.Tile(t.Context(), 0, "r0"); !errors.Is(err, gpu.ErrClosed) && !reflect.DeepEqual(tile, want) {
					t.Errorf("a tile differs, with error %v", err)
				}
				mustClose(t, m)
				if !reflect.DeepEqual(must(next.Tile(t.Context(), 0, "r0")), want) {
					t.Error("a tile of the next model differs")
				}
				mustClose(t, next)
			})
		}
		users.Wait()
	})
}

// repeated yields a cloud three times, and counts its passes.
type repeated struct {
	piece  *geom.Cloud
	passes int
}

func (r *repeated) Len() int { return 3 * r.piece.Len() }

func (r *repeated) Pieces(context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		r.passes++
		for range 3 {
			if !yield(r.piece, nil) {
				return
			}
		}
	}
}

func TestLoadCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, cpu(t), Input{Cloud: &repeated{piece: hills(10, 1)}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestALayerMovesEvenOffADeviceThatIsGone(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		src, home, look := &repeated{piece: hills(500, 20)}, cpu(t), Look{Size: 0.5, Color: "classification"}
		l := load(t, home, Input{Cloud: src})
		want := must(build(t, home, look, l).Tile(t.Context(), 0, RootKey))
		if _, err := Build(t.Context(), dev, []*Layer{l}, look, nil); err == nil {
			t.Error("a model was built of a layer on another device")
		}
		for passes := 1; passes <= 2; passes++ {
			moved := closeLater(t, must(l.On(t.Context(), dev)))
			if got := must(build(t, dev, look, moved).Tile(t.Context(), 0, RootKey)); !reflect.DeepEqual(got, want) || src.passes != passes {
				t.Errorf("the tile differs, or the source was read %d times and not %d", src.passes, passes)
			}
			mustClose(t, home)
		}
		src.piece = hills(5, 1)
		if _, err := l.On(t.Context(), dev); err == nil || !strings.Contains(err.Error(), "changed") {
			t.Errorf("after the source changed, got %v", err)
		}
	})
}

// BenchmarkFirstLevel is what a user waits for after naming a file.
func BenchmarkFirstLevel(b *testing.B) {
	dev, path := cpu(b), sharedtest.Path(b, "data/laz/indoor.laz")
	for b.Loop() {
		file := closeLater(b, must(format.Open(b.Context(), path, format.Options{})))
		must(build(b, dev, Look{}, load(b, dev, Input{Cloud: file})).Tile(b.Context(), 0, RootKey))
	}
}

// BenchmarkNewSize is what a user waits for after moving the size's slider, on the best device.
func BenchmarkNewSize(b *testing.B) {
	dev := closeLater(b, must(engine.Open(b.Context(), engine.Options{})))
	layers := []*Layer{load(b, dev, Input{Cloud: hills(4_000_000, 1000)})}
	for _, by := range Colorings(layers)[1:] {
		b.Run(by, func(b *testing.B) {
			previous := build(b, dev, Look{Size: 1, Color: by}, layers...)
			for b.Loop() {
				m := must(Build(b.Context(), dev, layers, Look{Size: 0.2, Color: by}, previous))
				must(m.Tile(b.Context(), 0, RootKey))
				mustClose(b, m)
			}
		})
	}
}
