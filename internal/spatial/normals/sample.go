package normals

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/regions"
)

const (
	// mostWhole is the most points that are all guides, and mostGuides keeps the links of a sample within borderBits.
	mostWhole, mostGuides = 1 << 20, 4_000_000
	// sampleK is how many neighbours the links of a sample reach across.
	sampleK = 16
	// These are what a guide takes at most, with its place and its index.
	hostBytes, gpuBytes = guideBytes + 100, 600
)

type mostWholeKey struct{}

// WithMostWhole returns a context in which clouds of more points are oriented through a sample, so that tests can be small.
func WithMostWhole(ctx context.Context, points int) context.Context {
	return context.WithValue(ctx, mostWholeKey{}, points)
}

// A sample gathers a cloud's guides on the host. Their rows alone choose them, so cuts and budgets do not.
type sample struct {
	device *device.Device
	schema *geom.Cloud
	search neighbors.Search
	up     vec
	// About so many of all points are taken.
	wanted, all int

	rows                []uint32
	points              []byte
	normals, curvatures []float32
}

func newSample(ctx context.Context, c *outofcore.Cloud, points int, search neighbors.Search) *sample {
	s := &sample{device: c.Device, schema: c.Schema, search: search, up: vec{z: 1}, wanted: points, all: points}
	if c.Schema.Frame == geom.YUpFrame {
		s.up = vec{y: 1}
	}
	most, isGiven := ctx.Value(mostWholeKey{}).(int)
	if !isGiven {
		most = mostWhole
	}
	if points > most {
		s.wanted, s.search = min(max(most/2, points/64), (points+2)/3, mostGuides), neighbors.Search{K: sampleK}
	}
	return s
}

func (s *sample) takesAll() bool { return s.wanted == s.all }

// orienter returns the device that orients the guides. The host takes over if they would crowd a GPU.
func (s *sample) orienter() *device.Device {
	if g := s.device.GPU; g != nil && int64(s.wanted)*gpuBytes > g.Usable() {
		return s.device.Host()
	}
	return s.device
}

// checkRoom refuses at once a budget that could never hold the guides, since no cut makes those fewer.
func (s *sample) checkRoom() error {
	if s.orienter().GPU != nil || int64(s.wanted)*hostBytes <= s.device.HostBudget() {
		return nil
	}
	return guidesNeed(s.wanted, hostBytes).Check(s.device.HostMemory)
}

// add takes the guides among a part's own points.
func (s *sample) add(ctx context.Context, part *regions.Part, p *Planes) error {
	var local []uint32
	below := uint64(math.Ceil(float64(s.wanted) / float64(s.all) * (1 << 32)))
	consider := func(row uint32) {
		if uint64(scrambled(^part.Row(row))) < below {
			local = append(local, row)
		}
	}
	for _, row := range part.Own {
		consider(row)
	}
	for row := 0; part.Own == nil && row < part.Cloud.Len; row++ {
		consider(uint32(row))
	}
	var points []byte
	var err error
	if c := part.Cloud; c.Double() != nil {
		points, err = readRows[byte](ctx, c.Double(), 3, local)
	} else {
		points, err = readRows[byte](ctx, c.Single(), 3, local)
	}
	if err != nil {
		return err
	}
	normals, err := readRows[float32](ctx, p.Normals, 3, local)
	if err != nil {
		return err
	}
	curvatures, err := readRows[float32](ctx, p.Curvatures, 1, local)
	if err != nil {
		return err
	}
	for _, row := range local {
		s.rows = append(s.rows, part.Row(row))
	}
	s.points, s.normals, s.curvatures = append(s.points, points...), append(s.normals, normals...), append(s.curvatures, curvatures...)
	return nil
}

func selectRows[T gpu.Word](ctx context.Context, from *device.Array[T], width int, rows []uint32) (selected *device.Array[T], err error) {
	dev, size := from.Device, width*len(device.Reinterpret[byte](make([]T, 1)))
	if dev.GPU == nil {
		values := make([]T, width*len(rows))
		device.GatherRows(device.Reinterpret[byte](values), device.Reinterpret[byte](from.Host), rows, size)
		return device.OnCPU(dev, values), nil
	}
	if err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		buffer := j.Alloc(size * len(rows))
		prim.Gather{Source: from.Buffer, Rows: gpu.Upload(j, rows), Len: len(rows), Width: size / 4}.Into(j, buffer)
		selected = device.Keep[T](j, dev, buffer, width*len(rows))
		return nil
	}); err != nil {
		return nil, err
	}
	return selected, nil
}

func readRows[As any, T gpu.Word](ctx context.Context, from *device.Array[T], width int, rows []uint32) ([]As, error) {
	selected, err := selectRows(ctx, from, width, rows)
	if err != nil {
		return nil, err
	}
	values, err := selected.Take(ctx)
	return device.Reinterpret[As](values), err
}

func inOrder[T any](values []T, order []uint32, rowBytes int) []T {
	sorted := make([]T, len(values))
	device.GatherRows(device.Reinterpret[byte](sorted), device.Reinterpret[byte](values), order, rowBytes)
	return sorted
}

// leader orients the guides, and empties the sample.
func (s *sample) leader(ctx context.Context) (*leader, error) {
	taken := *s
	s.rows, s.points, s.normals, s.curvatures = nil, nil, nil, nil
	dev := s.orienter()
	rows, order, err := prim.SortCPU(ctx, taken.rows, 32)
	if err != nil {
		return nil, err
	}
	var splits []int64
	for _, split := range s.schema.RowSplits {
		at, _ := slices.BinarySearch(rows, uint32(split))
		splits = append(splits, int64(at))
	}
	t := record.ElementType(s.schema.Points.Data)
	points, err := device.LendColumn(ctx, dev, t, 3, inOrder(taken.points, order, 3*t.Size()))
	if err != nil {
		return nil, err
	}
	defer points.Close()
	p := &Planes{}
	defer p.Close()
	if p.Normals, err = device.Lend(ctx, dev, inOrder(taken.normals, order, 12)); err != nil {
		return nil, err
	}
	if p.Curvatures, err = device.Lend(ctx, dev, inOrder(taken.curvatures, order, 4)); err != nil {
		return nil, err
	}
	return newLeader(ctx, s, points, splits, p)
}
