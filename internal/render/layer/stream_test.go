package layer

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

// inPieces is some rows of hills as a source that does not tell its length. It counts the pieces that are read.
type inPieces struct {
	hills      *geom.Cloud
	rows, read int
}

func piecesOf(hills *geom.Cloud) *inPieces { return &inPieces{hills: hills, rows: hills.Len()} }

func (p *inPieces) Pieces(context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for start := 0; start < p.rows; start += 1000 {
			end, all := min(start+1000, p.rows), p.hills
			piece := geom.NewCloud(all.Points.Data.([]float64)[3*start : 3*end])
			piece.Colors, piece.Attributes = all.Colors[3*start:3*end], []geom.NamedArray{
				attributeOf("classification", all.Attributes[0].Data.([]uint8)[start:end]), attributeOf("gps_time", all.Attributes[1].Data.([]float64)[start:end]),
			}
			if p.read++; !yield(piece, nil) {
				return
			}
		}
	}
}

// limitHost gives the host so many bytes, until the test ends or lift is called.
func limitHost(t *testing.T, bytes int64) (lift func()) {
	actual := hostBudget
	hostBudget, lift = func(*device.Device) int64 { return bytes / 3 * 2 }, func() { hostBudget = actual }
	t.Cleanup(lift)
	return lift
}

// loadStreamed loads a cloud while neither the host nor a GPU has room for it.
func loadStreamed(t *testing.T, dev *engine.Device, in Input) *Layer {
	defer limitHost(t, 1<<16)()
	defer func(actual func(*gpu.Device) int64) { gpuBudget = actual }(gpuBudget)
	gpuBudget = func(*gpu.Device) int64 { return 1 << 16 }
	return load(t, dev, in)
}

func smallPieces(t *testing.T) context.Context {
	return outofcore.WithMostRows(t.Context(), 4000)
}

func TestAStreamedCloudShowsAndPicksAsAResidentOne(t *testing.T) {
	cloud := hills(14000, 30)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		held, streamed := load(t, dev, Input{Cloud: cloud}), loadStreamed(t, dev, Input{Cloud: piecesOf(cloud)})
		if !reflect.DeepEqual(held.Info(), streamed.Info()) || !slices.Equal(held.sample, streamed.sample) {
			t.Fatalf("got %+v, want %+v with the same sample", streamed.Info(), held.Info())
		}
		var got *Model
		for i, color := range Colorings([]*Layer{held}) {
			look := Look{Size: []float64{0, 0.7}[min(i, 1)], Color: color}
			want := build(t, dev, look, held)
			got = closeLater(t, must(Build(smallPieces(t), dev, []*Layer{streamed}, look, got)))
			if !got.IsStreamed(0) || want.IsStreamed(0) {
				t.Fatalf("streamed: %t and %t", got.IsStreamed(0), want.IsStreamed(0))
			}
			voxels := shown(t, want, 0)
			if !reflect.DeepEqual(shown(t, got, 0), voxels) || !reflect.DeepEqual(got.Legend(), want.Legend()) || got.Grid(0).Dropped() != want.Grid(0).Dropped() ||
				!reflect.DeepEqual(must(got.Tile(t.Context(), 0, RootKey)), must(want.Tile(t.Context(), 0, RootKey))) {
				t.Errorf("%s: the voxels, the legend or the tile differ", color)
			}
			centre := voxels.Center(i)
			if got, want := pickBelow(t, got, centre), pickBelow(t, want, centre); *got.Voxel != *want.Voxel || got.Count != want.Count || got.Color != want.Color {
				t.Errorf("%s: picked %+v, want %+v", color, got, want)
			}
		}
	})
}

func TestASampleOfAStreamedCloudIsThatOfAResidentOne(t *testing.T) {
	dev, cloud := cpu(t), hills(surveySample*3/2, 100)
	if held, streamed := load(t, dev, Input{Cloud: cloud}), loadStreamed(t, dev, Input{Cloud: piecesOf(cloud)}); streamed.points != nil || !slices.Equal(held.sample, streamed.sample) {
		t.Error("the cloud is resident, or its sample differs")
	}
}

func TestLayersShareTheMemory(t *testing.T) {
	const points, pointBytes = 20000, 45 + workBytes
	dev, cloud := cpu(t), hills(points, 30)
	limitHost(t, 3*points*pointBytes) // Half of it holds one cloud, but not two.
	first := load(t, dev, Input{Cloud: cloud})
	layers := []*Layer{first, load(t, dev, Input{Cloud: cloud}), load(t, dev, Input{Name: "third", Cloud: cloud})}
	const room = points * pointBytes / hostVoxelBytes
	const size = 0.3 // One cloud's voxels fit, but not those of two.
	if m := build(t, dev, Look{Size: size}, layers[1]); m.Grid(0).Len() > room || m.Grid(0).Len() < room*2/3 {
		t.Fatalf("%d voxels do not test room for %d", m.Grid(0).Len(), room)
	}
	if _, err := Build(t.Context(), dev, layers, Look{Size: size}, nil); !errors.Is(err, engine.ErrTooLarge) || !strings.HasPrefix(err.Error(), "third: ") {
		t.Errorf("got %v, want the third layer refused", err)
	}
	m := must(Build(t.Context(), dev, layers, Look{Size: size, Coarsen: true}, nil))
	if voxels := m.Grid(1).Len() + m.Grid(2).Len(); m.IsStreamed(0) || !m.IsStreamed(1) || m.Size() <= size || m.Grid(0).Size() != m.Size() || voxels > room || voxels < room/3 {
		t.Errorf("size %g gives %d streamed voxels, with room for %d", m.Size(), voxels, room)
	}
	mustClose(t, m)
	mustClose(t, first)
	if load(t, dev, Input{Cloud: cloud}).points == nil {
		t.Error("a closed layer has kept its memory")
	}
}

func TestAHundredMillionPointsStayOnALargeGPU(t *testing.T) {
	const budget = 16 << 30
	if need := (pointBytes{coordinates: 24, color: 12}).onGPU() * 100e6; need > residentShare(gpuShare(budget)) {
		t.Errorf("they claim %d bytes", need)
	}
}

func TestACloudIsResidentWhereverThereIsRoom(t *testing.T) {
	dev, cloud := cpu(t), hills(5000, 30)
	held := load(t, dev, Input{Cloud: piecesOf(cloud)})
	lift := limitHost(t, 1<<16)
	cramped := closeLater(t, must(held.On(t.Context(), dev)))
	lift()
	back, look := closeLater(t, must(cramped.On(t.Context(), dev))), Look{Size: 0.5, Color: "gps_time"}
	for l, streamed := range map[*Layer]bool{cramped: true, back: false} {
		if m := build(t, dev, look, l); m.IsStreamed(0) != streamed || !reflect.DeepEqual(shown(t, m, 0), shown(t, build(t, dev, look, held), 0)) {
			t.Errorf("streamed: %t, want %t with the same voxels", m.IsStreamed(0), streamed)
		}
	}
}

func TestAStreamedCloudThatHasChangedIsRefused(t *testing.T) {
	dev, source := cpu(t), piecesOf(hills(4000, 30))
	l := loadStreamed(t, dev, Input{Cloud: source})
	m, read := build(t, dev, Look{Size: 1}, l), source.read
	if closeLater(t, must(Build(t.Context(), dev, []*Layer{l}, Look{Size: 1, Color: "density"}, m))); source.read != read {
		t.Error("a colouring by density has read the points again")
	}
	source.rows = 10
	if _, err := Build(t.Context(), dev, []*Layer{l}, Look{Size: 2}, m); !errors.Is(err, errChanged) {
		t.Errorf("a source that has shrunk gave %v", err)
	}
}
