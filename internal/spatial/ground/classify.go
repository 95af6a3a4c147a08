package ground

import (
	"context"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// classifier compares points with the planes of their cells.
type classifier struct {
	*rules
	planes *rasterize.Raster[plane]
	// onGPU is nil on cpu, and where the planes would leave a GPU too little room. The host then does the work.
	onGPU    *rasterize.OnGPU
	selector *rasterize.Selector

	schema *geom.Cloud
	// array is the number of the classification, which the input lacks if it isNew.
	array  int
	isNew  bool
	stored record.Type
	// otherBits and groundBits are 1 and 2 in the stored type.
	otherBits, groundBits uint64

	tally tally
}

func newClassifier(ctx context.Context, in *outofcore.Cloud, schema *geom.Cloud, planes *rasterize.Raster[plane], r *rules) (c *classifier, err error) {
	at := attribute.Find(schema.Attributes, attribute.Classification)
	c = &classifier{
		rules: r, planes: planes, schema: schema, array: record.FirstAttribute + at, isNew: at == len(in.Schema.Attributes),
		stored: record.ElementType(schema.Attributes[at].Data),
	}
	c.otherBits, c.groundBits = attribute.ClassBits(1, c.stored), attribute.ClassBits(2, c.stored)
	replaced := []uint8{0, 1, 2}
	if c.isNew {
		replaced = nil
	}
	if c.selector, err = rasterize.NewSelector(in.Schema, replaced); err != nil || in.Device.GPU == nil {
		return c, err
	}
	d := in.Device.GPU
	_, kept, err := d.Room(ctx)
	if bytes := 8 * int64(planes.Pages()) * rasterize.PageCells; err != nil || bytes > min((d.Usable()-kept)/3, int64(d.Limits.BindingBytes)) {
		return c, err
	}
	return c, d.Run(ctx, func(j *gpu.Job) error {
		c.onGPU = planes.Upload(j)
		return nil
	})
}

// zLimit bounds the points that can be ground.
func (c *classifier) zLimit() float64 { return heightLimit / c.stepsPerUnit }

func (c *classifier) classify(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error) {
	classify := c.classifyCPU
	if c.onGPU != nil {
		classify = c.classifyGPU
	}
	classes, counts, err := classify(ctx, block)
	if err != nil {
		return nil, err
	}
	c.tally.add(first, block.Len, counts)
	return block.With(c.schema, map[int]*device.Column{c.array: classes}), nil
}

// tally sums the counts of blocks, from any passes, that follow one another from the first row.
type tally struct {
	mutex  sync.Mutex
	points int
	// before holds the sum of the rows before each block's end.
	before map[int]Counts
}

func (t *tally) add(first, rows int, counts Counts) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.before == nil {
		t.before = map[int]Counts{}
	}
	sum := t.before[first]
	t.before[first+rows] = Counts{sum.Ground + counts.Ground, sum.Other + counts.Other}
}

func (t *tally) total() (counts Counts, ok bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	counts, ok = t.before[t.points]
	return counts, ok
}
