package survey

import (
	"context"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/raster"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var corner, zUp = geom.Vec3{700000, 5000000, 0}, geom.Vec3{0, 0, 1}

func at(x, y float64) geom.Vec3 { return corner.Add(geom.Vec3{x, y, 100}) }

// field is 200 by 200 at a height of 100, with a cone at 50,50, a rough east, and a lake without points around 150,100.
func field() *geom.Cloud {
	random := rand.New(rand.NewPCG(1, 2))
	var xyz []float64
	var ids []uint32
	for range 80000 {
		x, y := 200*random.Float64(), 200*random.Float64()
		if math.Hypot(x-150, y-100) > 25 {
			z := max(0, 6-0.5*math.Hypot(x-50, y-50)) + max(0, x-100)/20*math.Sin(y/9)
			xyz, ids = append(xyz, corner[0]+x, corner[1]+y, 100+z), append(ids, uint32(len(ids)))
		}
	}
	cloud := geom.NewCloud(xyz)
	cloud.Attributes = []geom.NamedArray{{Name: "id", Array: geom.NewArray(ids, len(ids))}}
	return cloud
}

// tiles is a cloud in cubes, of which it reads only those that meet a region.
type tiles struct {
	clouds []*geom.Cloud
	read   int
}

func tilesOf(cloud *geom.Cloud) *tiles {
	places, t := map[geom.Vec3]int{}, new(tiles)
	var rows [][]uint32
	for row := range cloud.Len() {
		p := cloud.Point(row)
		cube := geom.Vec3{math.Floor(p[0] / 10), math.Floor(p[1] / 10), math.Floor(p[2] / 10)}
		if _, isKnown := places[cube]; !isKnown {
			places[cube], rows = len(rows), append(rows, nil)
		}
		rows[places[cube]] = append(rows[places[cube]], uint32(row))
	}
	for _, own := range rows {
		t.clouds = append(t.clouds, device.TakeRows(cloud, own))
	}
	return t
}

type pieces iter.Seq2[*geom.Cloud, error]

func (p pieces) Pieces(context.Context) iter.Seq2[*geom.Cloud, error] {
	return iter.Seq2[*geom.Cloud, error](p)
}

func (t *tiles) points(region record.Region) geom.Source {
	return pieces(func(yield func(*geom.Cloud, error) bool) {
		for i, tile := range t.clouds {
			var rows []uint32
			if box, _ := tile.Bounds(); region(box) {
				t.read += tile.Len()
				for row := range tile.Len() {
					if p := tile.Point(row); region(geom.Box{Min: p, Max: p}) {
						rows = append(rows, uint32(row))
					}
				}
			}
			if (i == 0 || rows != nil) && !yield(device.TakeRows(tile, rows), nil) {
				return
			}
		}
	})
}

func black(piece *geom.Cloud) ([]uint8, error) { return make([]uint8, 4*piece.Len()), nil }

func TestATableHasEachPointNearTheLineInOrder(t *testing.T) {
	// It runs 120 to the north-east and turns right for 50, so the outer side of the bend is on its left.
	const width = 3
	cloud, line := field(), []geom.Vec3{at(10, 10), at(82, 106), at(82, 106), at(122, 76)}
	want := map[uint32][2]float64{}
	for row := range cloud.Len() {
		p := cloud.Point(row).Sub(line[0])
		along, right := 0.6*p[0]+0.8*p[1], 0.8*p[0]-0.6*p[1]
		beyond := math.Hypot(along-120, right)
		switch {
		case along > 120 && right < 0:
			if beyond <= width/2. {
				want[uint32(row)] = [2]float64{120, -beyond}
			}
		case right > 120-along:
			if right <= 50 && math.Abs(along-120) <= width/2. {
				want[uint32(row)] = [2]float64{120 + right, 120 - along}
			}
		case along >= 0 && math.Abs(right) <= width/2.:
			want[uint32(row)] = [2]float64{along, right}
		}
	}
	for _, mostBytes := range []int{sortedBytes, 4000} {
		source := tilesOf(cloud)
		got := must(geom.Collect(t.Context(), &table{must(NewCorridor(line, width, zUp)), source.points, "", mostBytes}))
		stations, offsets, ids := got.Attributes[0].Data.([]float64), got.Attributes[1].Data.([]float64), got.Attributes[2].Data.([]uint32)
		if distinct := slices.Compact(slices.Sorted(slices.Values(ids))); len(ids) != len(want) || len(distinct) != len(want) || !slices.IsSorted(stations) {
			t.Fatalf("got %d rows of %d points; want %d, in order", len(ids), len(distinct), len(want))
		}
		for row, id := range ids {
			if w := want[id]; math.Abs(stations[row]-w[0]) > 1e-5 || math.Abs(offsets[row]-w[1]) > 1e-5 || got.Point(row) != cloud.Point(int(id)) {
				t.Fatalf("point %d is at %v, %v; want %v", id, stations[row], offsets[row], w)
			}
		}
		if mostBytes == sortedBytes && source.read > cloud.Len()/8 {
			t.Errorf("read %d of %d points", source.read, cloud.Len())
		}
	}
}

func TestATableOfManyPointsAtOneStationEnds(t *testing.T) {
	pole := geom.NewCloud(slices.Repeat([]float64{1, 0, 0}, 500))
	c := must(NewCorridor([]geom.Vec3{{}, {2, 0, 0}}, 1, zUp))
	if got := must(geom.Collect(t.Context(), &table{c, tilesOf(pole).points, "", 100})); got.Len() != 500 {
		t.Errorf("got %d points", got.Len())
	}
}

func TestAThinnedChartKeepsALonePointWhateverTheOrder(t *testing.T) {
	cloud := field()
	cloud.Points.Data.([]float64)[2] = 140
	bird := cloud.Point(0)
	c, source := must(NewCorridor([]geom.Vec3{at(0, 100), at(200, 100)}, 500, zUp)), tilesOf(cloud)
	var charts [2][]Dot
	for i := range charts {
		chart := c.NewChart(300)
		if err := chart.Add(t.Context(), source.points, 1, black); err != nil {
			t.Fatal(err)
		}
		charts[i] = chart.Dots()
		box, _ := cloud.Bounds()
		if n := len(charts[i]); chart.Points != cloud.Len() || chart.Low != box.Min[2] || chart.High != 140 || n > 300 || n < 75 ||
			charts[i][n-1] != (Dot{Station: bird[0] - corner[0], Height: 140}) {
			t.Errorf("%d points from %v to %v gave %d dots, the highest %v", chart.Points, chart.Low, chart.High, n, charts[i][n-1])
		}
		slices.Reverse(source.clouds)
	}
	if !slices.Equal(charts[0], charts[1]) {
		t.Error("the dots depend on the order of the points")
	}
}

func cpu(t *testing.T) *engine.Device {
	dev := must(engine.Open(t.Context(), engine.Options{Device: "cpu"}))
	t.Cleanup(func() { must(0, dev.Close()) })
	return dev
}

func siteIn(cloud *geom.Cloud, x, y, reach float64) Site {
	bounds, _ := cloud.Bounds()
	outline := []geom.Vec3{at(x-reach, y-reach), at(x+reach, y-reach), at(x+reach, y+reach), at(x-reach, y+reach/2)}
	return Site{Outline: outline, Up: zUp, Spacing: 0.5, Bounds: bounds}
}

func TestAVolumeIsThatOfTheWholeCloud(t *testing.T) {
	dev, cloud := cpu(t), field()
	for name, site := range map[string]Site{
		"cone": siteIn(cloud, 50, 50, 20), "shore": siteIn(cloud, 130, 90, 12), "lake": siteIn(cloud, 150, 100, 2), "rim": siteIn(cloud, 195, 5, 15),
	} {
		site.Base, site.Size = new(100.5), 1
		var ring [][2]float64
		for _, vertex := range site.Outline {
			ring = append(ring, [2]float64(vertex[:2]))
		}
		want := must(raster.Volume(t.Context(), dev, cloud, raster.VolumeOptions{Size: 1, Level: 100.5, Polygons: []geom.Polygon{{ring}}}))
		got := must(MeasureVolume(t.Context(), dev, tilesOf(cloud).points, site))
		if off := math.Abs(got.Above-want.Above) + math.Abs(got.Below-want.Below) + math.Abs(got.Area-want.Area) + math.Abs(got.MissingArea-want.MissingArea); off > 1e-6*(want.Above+want.Below) {
			t.Errorf("%s: got %+v; want %+v", name, got.Measurement, want)
		}
	}
}

func TestAPileIsMeasuredFromItsToeWhicheverWayIsUp(t *testing.T) {
	dev, cloud := cpu(t), field()
	for _, turn := range []geom.Mat3{geom.Identity(), geom.Rotation(geom.Vec3{-90, 0, 0}), geom.Rotation(geom.Vec3{20, 70, 0})} {
		var xyz []float64
		for row := range cloud.Len() {
			p := turn.Apply(cloud.Point(row))
			xyz = append(xyz, p[:]...)
		}
		turned := geom.NewCloud(xyz)
		site := siteIn(turned, 50, 50, 20)
		site.Outline[0][2] = 130 // A click on a tree.
		for i, vertex := range site.Outline {
			site.Outline[i] = turn.Apply(vertex)
		}
		site.Up = turn.Apply(zUp)
		got := must(MeasureVolume(t.Context(), dev, tilesOf(turned).points, site))
		if cone := math.Pi * 12 * 12 * 6 / 3; got.Base != 100 || got.Size != 1 || math.Abs(got.Above/cone-1) > 0.01 || got.Below > 1 || math.Abs(got.Area-1400) > 1e-3 {
			t.Errorf("with %v up: got %+v; want %v above 100, over 1400", site.Up, got, cone)
		}
	}
}

func TestASmallOutlineReadsLittle(t *testing.T) {
	cloud := field()
	source, site := tilesOf(cloud), siteIn(cloud, 50, 50, 2)
	site.Size = 0.25
	must(MeasureVolume(t.Context(), cpu(t), source.points, site))
	if source.read > cloud.Len()/4 {
		t.Errorf("read %d of %d points", source.read, cloud.Len())
	}
}

func TestBadShapesAreRefusedWithARemedy(t *testing.T) {
	dev, cloud := cpu(t), field()
	points := tilesOf(cloud).points
	volume := func(ctx context.Context, change func(*Site)) error {
		site := siteIn(cloud, 50, 50, 20)
		change(&site)
		_, err := MeasureVolume(ctx, dev, points, site)
		return err
	}
	corridor := func(width float64, line ...geom.Vec3) error {
		_, err := NewCorridor(line, width, zUp)
		return err
	}
	for words, err := range map[string]error{
		"crosses itself": volume(t.Context(), func(s *Site) { s.Outline[0], s.Outline[1] = s.Outline[1], s.Outline[0] }),
		"has no area":    volume(t.Context(), func(s *Site) { s.Outline = nil }),
		"0.01 or more":   volume(t.Context(), func(s *Site) { s.Size = 0.001 }),
		"size":           volume(t.Context(), func(s *Site) { s.Size = -1 }),
		"cover none":     volume(t.Context(), func(s *Site) { *s = siteIn(cloud, 900, 50, 20) }),
		"has no length":  corridor(1, geom.Vec3{}, geom.Vec3{0, 0, 5}),
		"positive":       corridor(0, geom.Vec3{}, geom.Vec3{1, 0, 0}),
		"at most 256":    corridor(1, make([]geom.Vec3, 257)...),
		"beyond 1e30":    corridor(1, geom.Vec3{}, geom.Vec3{1e300, 0, 0}),
	} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v; want %q", err, words)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := volume(cancelled, func(*Site) {}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled volume gave %v", err)
	}
}
