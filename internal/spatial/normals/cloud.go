package normals

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/regions"
)

// Options are cloud.NormalsOptions.
type Options struct {
	K         int
	Radius    float64
	Toward    *geom.Vec3
	Curvature bool
}

func (o Options) search() neighbors.Search {
	return neighbors.Search{K: cmp.Or(o.K, DefaultK), Radius: o.Radius}
}

// Check reports options that cannot work.
func (o Options) Check() error {
	switch k := o.search().K; {
	case k < 3 || k > neighbors.MostK:
		return fmt.Errorf("the number of neighbours is %d; a normal takes from 3 to %d", k, neighbors.MostK)
	case o.Toward != nil && !o.Toward.IsFinite():
		return fmt.Errorf("the place that normals face is %v; it must be finite", *o.Toward)
	}
	return o.search().Check()
}

func (o Options) added() []geom.NamedArray {
	added := []geom.NamedArray{{Name: "normals", Array: geom.NewArray([]float32{}, 0, 3)}}
	if o.Curvature {
		added = append(added, geom.NamedArray{Name: "curvature", Array: geom.NewArray([]float32{}, 0)})
	}
	return added
}

func (o Options) replaces(a geom.NamedArray) bool {
	isNamed := func(name string) bool { return attribute.Same(a.Name, name) }
	return isNamed("normals") || o.Curvature && isNamed("curvature") || slices.ContainsFunc(slices.Concat(attribute.NormalSpellings...), isNamed)
}

// Schema returns the columns of the result. New ones replace those that are there, in any spelling.
func (o Options) Schema(in *geom.Cloud) *geom.Cloud {
	out := *in
	out.Attributes = append(slices.DeleteFunc(slices.Clone(in.Attributes), o.replaces), o.added()...)
	return &out
}

// Counts become cloud.NormalsSummary.
type Counts struct{ Points, Undefined, NotFinite, Withheld int }

// Cloud returns the points with their oriented normals, which are those of the whole however it is cut.
func Cloud(ctx context.Context, c *outofcore.Cloud, o Options) (*outofcore.Cloud, Counts, error) {
	if err := cmp.Or(o.Check(), c.CheckLengths(ctx), ctx.Err()); err != nil {
		return nil, Counts{}, err
	}
	o.Toward = cmp.Or(o.Toward, Sensor(c.Schema))
	plan, err := regions.New(ctx, regions.Job{Points: c, Search: o.search(), Bytes: 32})
	if err != nil {
		return nil, Counts{}, err
	}
	defer plan.Close()
	w := &work{Options: o, sample: newSample(ctx, c, plan.Points.All, o.search())}
	if err := w.sample.checkRoom(); err != nil && o.Toward == nil {
		return nil, Counts{}, err
	}
	result, err := plan.Compute(ctx, []any{[]float32{0, 0, 0}, []float32{0}}[:len(o.added())], func(part *regions.Part) ([]*device.Column, error) {
		return w.columns(ctx, part)
	})
	if err != nil {
		return nil, Counts{}, err
	}
	defer result.Close()
	counts := Counts{plan.Points.All, w.undefined, plan.Points.NotFinite, plan.Points.Withheld}
	plan.Close()
	var lead *leader
	if w.isPending {
		if lead, err = w.sample.leader(ctx); err != nil {
			return nil, Counts{}, err
		}
	}
	schema := o.Schema(c.Schema)
	return result.Map(schema, func(ctx context.Context, block *device.Cloud, first int, made []*device.Column) (*device.Cloud, error) {
		normals, err := lead.oriented(ctx, block, first, made[0])
		if err != nil {
			return nil, err
		}
		var columns []*device.Column
		for i, column := range block.Columns {
			if i < record.FirstAttribute || !o.replaces(block.Schema.Attributes[i-record.FirstAttribute]) {
				columns = append(columns, column.Share())
			}
		}
		if columns = append(columns, normals); o.Curvature {
			columns = append(columns, made[1].Share())
		}
		return device.NewCloud(schema, block.Len, columns), nil
	}).Counted(counts.Points).Owning(lead.close), counts, nil
}

// work is what the parts of a cloud have in common.
type work struct {
	Options
	sample    *sample
	undefined int
	// isPending says that the normals are still to be oriented, since there are several parts.
	isPending bool
}

func (w *work) columns(ctx context.Context, part *regions.Part) (_ []*device.Column, err error) {
	var p *Planes
	isOriented := w.Toward == nil && part.IsOnly && w.sample.takesAll() && w.sample.orienter() == part.Cloud.Device
	if isOriented {
		p, err = estimateOriented(ctx, part.Cloud, part.Index, w.search(), w.sample.up)
	} else {
		p, err = Estimate(ctx, part.Cloud, part.Index, w.search())
	}
	if err != nil {
		return nil, err
	}
	undefined, err := p.countUndefined(ctx, part.Own)
	if err == nil && !isOriented {
		err = w.orient(ctx, part, p)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	w.undefined += undefined
	if !w.Curvature {
		p.Curvatures.Close()
		return []*device.Column{device.ColumnOf(p.Normals, 3)}, nil
	}
	return []*device.Column{device.ColumnOf(p.Normals, 3), device.ColumnOf(p.Curvatures, 1)}, nil
}

func (w *work) orient(ctx context.Context, part *regions.Part, p *Planes) error {
	if w.Toward != nil {
		return p.face(ctx, part.Cloud, *w.Toward)
	}
	if err := w.sample.add(ctx, part, p); err != nil || !part.IsOnly {
		w.isPending = w.isPending || !part.IsOnly
		return err
	}
	lead, err := w.sample.leader(ctx)
	if err != nil {
		return err
	}
	defer lead.close()
	return lead.turn(ctx, part.Cloud.Columns[0], part.Cloud.Schema.RowSplits, p.Normals)
}

// countUndefined counts the zero normals among some rows, or among all if those are nil.
func (p *Planes) countUndefined(ctx context.Context, rows []uint32) (count int, err error) {
	normals := p.Normals
	if rows != nil {
		if normals, err = selectRows(ctx, normals, 3, rows); err != nil {
			return 0, err
		}
		defer normals.Close()
	}
	if g := normals.Device.GPU; g != nil {
		err = g.Run(ctx, func(j *gpu.Job) error {
			total := j.Zeros(4)
			launch(j, countKernel, normals.Len/3, gpu.Arrays{"normals": normals.Buffer, "total": total})
			words, err := j.ReadWords(total, 0, 1)
			count = int(words[0])
			return err
		})
	}
	for row := range uint32(len(normals.Host) / 3) {
		if vecAt(normals.Host, row) == (vec{}) {
			count++
		}
	}
	return count, err
}
