package regions_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/regions"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

// A shape gives points whose neighbours are about a tenth of a unit apart.
type shape func(r *rand.Rand) geom.Vec3

func uniform(r *rand.Rand) geom.Vec3 { return geom.Vec3{r.Float64(), r.Float64(), r.Float64()} }

func flat(r *rand.Rand) geom.Vec3 { return geom.Vec3{3 * r.Float64(), 3 * r.Float64(), 7} }

var shapes = map[string]shape{
	"uniform": uniform,
	"flat":    flat,
	"lattice at map coordinates": func(r *rand.Rand) geom.Vec3 {
		return geom.Vec3{float64(r.IntN(30)), float64(r.IntN(30)), float64(r.IntN(2))}.Scale(0.125).Add(geom.Vec3{500000, 4000000, 300})
	},
	"strays": func(r *rand.Rand) geom.Vec3 {
		p, odd := flat(r), []float64{math.NaN(), math.Inf(-1), -1e30, 1e300, 100, -3}
		for axis := range p {
			if r.IntN(60) == 0 {
				p[axis] = odd[r.IntN(len(odd))]
			}
		}
		return p
	},
}

const (
	tagArray = record.FirstAttribute + 1
	blankTag = -1
)

// cloud has an attribute that nothing reads, a tag that is each point's row, and a few withheld points if it has items.
func (s shape) cloud(r *rand.Rand, n, items int, isSingle bool) *geom.Cloud {
	double, tags, withheld := make([]float64, 0, 3*n), make([]int32, n), make([]uint8, n)
	for i := range n {
		p := s(r)
		if double, tags[i] = append(double, p[:]...), int32(i); items > 1 && r.IntN(20) == 0 {
			withheld[i] = 1
		}
	}
	c := geom.NewCloud(double)
	if isSingle {
		c = geom.NewCloud(record.Floats[float32](double))
	}
	c.Attributes = []geom.NamedArray{
		{Name: "intensity", Array: geom.NewArray(make([]uint16, n), n)},
		{Name: "tag", Array: geom.NewArray(tags, n)},
		{Name: "withheld", Array: geom.NewArray(withheld, n)},
	}
	if items > 1 {
		c.RowSplits = []int64{0, 0, int64(n)} // the first item is empty, and the last is large
		for len(c.RowSplits) <= items {
			c.RowSplits = append(c.RowSplits, r.Int64N(int64(n)/2+1))
		}
		slices.Sort(c.RowSplits)
	}
	return c
}

func isUsable(c *geom.Cloud, row int) bool {
	p := c.Point(row)
	return !math.IsNaN(p[0]*0+p[1]*0+p[2]*0) && c.Attributes[2].Data.([]uint8)[row] == 0
}

func itemOf(c *geom.Cloud, row int) int {
	item, _ := slices.BinarySearch(c.RowSplits, int64(row+1))
	return item
}

// digest stands for a list of rows, in its order. That of none is 1.
func digest(rows []uint32) uint32 {
	sum := uint32(1)
	for _, row := range rows {
		sum = sum*2654435761 + row + 1
	}
	return sum
}

// bruteForce returns the digest of each query's neighbours, and 0 for one that is left out.
func bruteForce(points, queries *geom.Cloud, s neighbors.Search) []uint32 {
	type candidate struct {
		place geom.Vec3
		row   uint32
	}
	items := map[int][]candidate{}
	for row := range points.Len() {
		if item := itemOf(points, row); isUsable(points, row) {
			items[item] = append(items[item], candidate{points.Point(row), uint32(row)})
		}
	}
	digests := make([]uint32, queries.Len())
	for i := range digests {
		if !isUsable(queries, i) {
			continue
		}
		var squares []float64
		var rows []uint32
		q := queries.Point(i)
		for _, c := range items[itemOf(queries, i)] {
			square, at := neighbors.Square(c.place[0]-q[0], c.place[1]-q[1], c.place[2]-q[2]), len(rows)
			for at > 0 && square < squares[at-1] {
				at--
			}
			if (s.Radius == 0 || square <= s.Radius*s.Radius) && (s.K == 0 || at < s.K) {
				length := min(len(rows)+1, cmp.Or(s.K, math.MaxInt))
				squares, rows = slices.Insert(squares, at, square)[:length], slices.Insert(rows, at, c.row)[:length]
			}
		}
		digests[i] = digest(rows)
	}
	return digests
}

// digestsOf is work that also hands back the tags that it was given.
func digestsOf(ctx context.Context, part *regions.Part, s neighbors.Search) ([]*device.Column, error) {
	lists, err := part.Index.Find(ctx, part.Queries, s)
	if err != nil {
		return nil, err
	}
	defer lists.Close()
	starts, err := lists.Starts.Read(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := lists.Rows.Read(ctx)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		rows[i] = part.Row(row)
	}
	digests := make([]uint32, len(starts)-1)
	for i := range digests {
		digests[i] = digest(rows[starts[i]:starts[i+1]])
	}
	column, err := device.Lend(ctx, part.Cloud.Device, digests)
	if err != nil {
		return nil, err
	}
	return []*device.Column{device.ColumnOf(column, 1), part.Asking().Columns[tagArray].Share()}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// trial is a job whose queries may be nil. It is what its parts were like, once it has run.
type trial struct {
	points, queries *geom.Cloud
	search          neighbors.Search
	// refuses says whether work fails for a part, and how.
	refuses func(*regions.Part) error

	parts, indexed int
}

func (tr *trial) run(ctx context.Context, dev *engine.Device) (*geom.Cloud, regions.Counts, error) {
	job := regions.Job{Points: must(outofcore.Open(ctx, opaque.Unwrap(dev), tr.points)), Search: tr.search, Arrays: []int{tagArray}, Bytes: 8}
	if tr.queries != nil {
		job.Queries = must(outofcore.Open(ctx, opaque.Unwrap(dev), tr.queries))
	}
	defer job.Points.Close()
	defer job.Queries.Close()
	plan, err := regions.New(ctx, job)
	if err != nil {
		return nil, regions.Counts{}, err
	}
	result, err := plan.Compute(ctx, []any{[]uint32{0}, []int32{blankTag}}, func(part *regions.Part) ([]*device.Column, error) {
		if tr.refuses != nil && tr.refuses(part) != nil {
			return nil, tr.refuses(part)
		}
		tr.parts, tr.indexed = tr.parts+1, tr.indexed+part.Cloud.Len
		return digestsOf(ctx, part, tr.search)
	})
	if plan.Close(); err != nil {
		return nil, plan.Queries, err
	}
	schema := *cmp.Or(job.Queries, job.Points).Schema
	schema.Attributes = append(slices.Clone(schema.Attributes), geom.NamedArray{Name: "digest", Array: geom.NewArray([]uint32{}, 0)})
	attached := result.Attach(&schema, record.FirstAttribute+3, tagArray)
	result.Close()
	defer attached.Close()
	got, err := attached.Read(ctx)
	return got, plan.Queries, err
}

func (tr *trial) check(ctx context.Context, t *testing.T, dev *engine.Device) {
	t.Helper()
	got, counts, err := tr.run(ctx, dev)
	if err != nil {
		t.Fatal(err)
	}
	asking, used := cmp.Or(tr.queries, tr.points), 0
	for row, want := range bruteForce(tr.points, asking, tr.search) {
		tag := int32(blankTag)
		if isUsable(asking, row) {
			tag, used = int32(row), used+1
		}
		if gotTag, sum := got.Attributes[1].Data.([]int32)[row], got.Attributes[3].Data.([]uint32)[row]; sum != want || gotTag != tag {
			t.Fatalf("row %d at %v has the neighbours %x and the tag %d, want %x and %d", row, asking.Point(row), sum, gotTag, want, tag)
		}
	}
	withheld := len(slices.DeleteFunc(slices.Clone(asking.Attributes[2].Data.([]uint8)), func(flag uint8) bool { return flag == 0 }))
	if want := (regions.Counts{All: asking.Len(), Withheld: withheld, NotFinite: asking.Len() - used - withheld}); counts != want {
		t.Errorf("the counts are %+v, want %+v", counts, want)
	}
}

var searches = []neighbors.Search{{K: 9}, {Radius: 0.125}, {K: 5, Radius: 0.125}}

// eachTrial runs all shapes and searches, with and without queries, items and float32 in turns.
func eachTrial(t *testing.T, n int, run func(*testing.T, *engine.Device, *trial)) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for i, name := range slices.Sorted(maps.Keys(shapes)) {
			for j := range 2 * len(searches) {
				r, items, isSingle := rand.New(rand.NewPCG(uint64(i), uint64(j))), []int{1, 1, 6}[(i+j)%3], (i+j)%4 == 1
				tr := &trial{points: shapes[name].cloud(r, n, items, isSingle), search: searches[j/2]}
				if j%2 == 1 {
					tr.queries = shapes[name].cloud(r, n/2, items, i%2 == 1)
				}
				t.Run(fmt.Sprintf("%s/%v/queries=%t", name, tr.search, tr.queries != nil), func(t *testing.T) { run(t, dev, tr) })
			}
		}
	})
}

func TestWhatFitsIsOnePart(t *testing.T) {
	eachTrial(t, 300, func(t *testing.T, dev *engine.Device, tr *trial) {
		if tr.check(context.Background(), t, dev); tr.parts != 1 {
			t.Errorf("there were %d parts", tr.parts)
		}
	})
}

func TestEmptyCloudsHaveNoNeighbours(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		r := rand.New(rand.NewPCG(1, 2))
		none, some := shape(flat).cloud(r, 0, 1, false), shape(flat).cloud(r, 600, 1, false)
		nowhere := shape(func(*rand.Rand) geom.Vec3 { return geom.Vec3{math.NaN()} }).cloud(r, 600, 1, false)
		for _, clouds := range [][2]*geom.Cloud{{none}, {nowhere}, {none, some}, {nowhere, some}, {some, none}} {
			for _, ctx := range []context.Context{context.Background(), inPartsOf(300)} {
				(&trial{points: clouds[0], queries: clouds[1], search: searches[0]}).check(ctx, t, dev)
			}
		}
	})
}
