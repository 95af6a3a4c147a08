package downsample

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// thinning says what becomes of each of a cloud's arrays.
type thinning struct {
	// schema is the result's.
	schema *geom.Cloud
	modes  []Mode
	// voter is the array whose majority's first point stands for a voxel. With -1, that is the voxel's first point.
	voter int
}

// newThinning takes ids, flags and times from one real point, so that no record is made up: that of the voxel's class.
func newThinning(schema *geom.Cloud, options Options) *thinning {
	t := &thinning{schema: record.Make(schema, 0), modes: []Mode{options.Position, options.Feature}, voter: voterOf(schema.Attributes)}
	t.schema.Width, t.schema.Height, t.schema.Averaged = 0, 0, schema.Averaged || options.Feature == Mean
	for _, a := range schema.Attributes {
		switch role := attribute.RoleOf(a); {
		case options.Feature == Nearest, role == geom.MeasurementRole, role == geom.NormalRole:
			t.modes = append(t.modes, options.Feature)
		case role == geom.ClassRole && len(t.modes) != t.voter:
			t.modes = append(t.modes, Majority)
		default:
			t.modes = append(t.modes, lead)
		}
	}
	if reference := schema.Georeference; reference != nil && options.Position != Nearest {
		t.schema.Georeference = new(*reference)
		t.schema.Georeference.Computed = options.Position == Mean
	}
	return t
}

func voterOf(attributes []geom.NamedArray) int {
	hasRole := func(role geom.Role) int {
		return slices.IndexFunc(attributes, func(a geom.NamedArray) bool { return attribute.RoleOf(a) == role })
	}
	for _, at := range []int{attribute.Find(attributes, "classification"), hasRole(geom.ClassRole), hasRole(geom.IDRole)} {
		if at >= 0 {
			return record.FirstAttribute + at
		}
	}
	return -1
}

func (t *thinning) isSingle() bool { return record.ElementType(t.schema.Points.Data) == record.Float32 }

func (t *thinning) uses(mode Mode) bool { return slices.Contains(t.modes, mode) }

// zeroesNaNs follows Open3D for normals that could not be estimated.
func (t *thinning) zeroesNaNs(array int) bool {
	return array >= record.FirstAttribute && attribute.RoleOf(t.schema.Attributes[array-record.FirstAttribute]) == geom.NormalRole
}

func (t *thinning) isPartlyColored(array int) bool {
	return array == record.Colors && t.schema.PartlyColored
}

// present returns the groups without the points that lack an array's value, and how many have one.
// An attribute of one float lacks it where it is NaN, which is how most formats store a no-data mark.
func (t *thinning) present(ctx context.Context, g reduce.Groups, column *device.Column, array int) (reduce.Groups, int, error) {
	if t.isPartlyColored(array) {
		return reduce.Colored(ctx, g, column)
	}
	if array >= record.FirstAttribute {
		if mark := t.schema.Attributes[array-record.FirstAttribute].NoData; mark != nil || column.Type.Kind() == 'f' && column.Width <= 1 {
			return reduce.Present(ctx, g, column, mark)
		}
	}
	return g, g.Order.Len, nil
}

// withPresent lends work what present returns.
func (t *thinning) withPresent(ctx context.Context, g reduce.Groups, column *device.Column, array int, work func(g reduce.Groups, present int) error) error {
	own, present, err := t.present(ctx, g, column, array)
	if err != nil {
		return err
	}
	if own != g {
		defer own.Close()
	}
	return work(own, present)
}

func (t *thinning) ofPresent(array int, reducer reduce.Reducer) reduce.Reducer {
	if t.isPartlyColored(array) {
		reducer = reduce.KeepingUncolored(reducer)
	}
	return func(ctx context.Context, g reduce.Groups, column *device.Column) (reduced *device.Column, err error) {
		err = t.withPresent(ctx, g, column, array, func(g reduce.Groups, _ int) (err error) {
			reduced, err = reducer(ctx, g, column)
			return err
		})
		return reduced, err
	}
}

// voxels are points that are sorted into cells, with what the modes need beside their own column.
type voxels struct {
	reduce.Groups
	centers       *device.Column
	nearest, lead *device.Array[uint32]
}

func (v *voxels) close() {
	v.Close()
	v.centers.Close()
	v.nearest.Close()
	v.lead.Close()
}

func (t *thinning) group(ctx context.Context, part outofcore.Part) (*voxels, error) {
	g, indices, err := reduce.ByCell(ctx, part.Lattice, part.Cloud, t.uses(Center) || t.uses(Nearest))
	if err != nil {
		return nil, err
	}
	v := &voxels{Groups: g}
	if indices != nil {
		v.centers, err = t.centersOf(ctx, part.Lattice, indices)
		indices.Close()
	}
	if err == nil && t.uses(Nearest) {
		v.nearest, err = nearestRows(ctx, g, part.Cloud, v.centers)
	}
	if err == nil && t.uses(lead) && t.voter >= 0 {
		voter := part.Cloud.Columns[t.voter]
		err = t.withPresent(ctx, g, voter, t.voter, func(g reduce.Groups, _ int) (err error) {
			v.lead, err = reduce.MajorityRows(ctx, g, voter)
			return err
		})
	} else if err == nil && t.uses(lead) {
		v.lead, err = g.FirstRows(ctx)
	}
	if err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

func (t *thinning) centersOf(ctx context.Context, l cells.Lattice, indices *device.Array[int32]) (*device.Column, error) {
	if t.isSingle() {
		return asPoints(reduce.Centers[float32](ctx, l, indices))
	}
	return asPoints(reduce.Centers[float64](ctx, l, indices))
}

func asPoints[T prim.Float](xyz *device.Array[T], err error) (*device.Column, error) {
	if err != nil {
		return nil, err
	}
	return device.ColumnOf(xyz, 3), nil
}

func nearestRows(ctx context.Context, g reduce.Groups, points *device.Cloud, centers *device.Column) (*device.Array[uint32], error) {
	if single := points.Single(); single != nil {
		return reduce.Nearest(ctx, g, single, device.Values[float32](centers))
	}
	return reduce.Nearest(ctx, g, points.Double(), device.Values[float64](centers))
}

// reduce tells starting of each array in turn.
func (t *thinning) reduce(ctx context.Context, v *voxels, points *device.Cloud, starting func(array int)) (*device.Cloud, error) {
	points = points.With(t.schema, nil)
	defer points.Close()
	return reduce.Cloud(ctx, v.Groups, points, func(array int) reduce.Reducer {
		switch starting(array); t.modes[array] {
		case Nearest:
			return reduce.From(v.nearest)
		case Center:
			return func(context.Context, reduce.Groups, *device.Column) (*device.Column, error) {
				return v.centers.Share(), nil
			}
		case Max:
			return t.ofPresent(array, reduce.Maxima)
		case Majority:
			return t.ofPresent(array, reduce.Majorities)
		case lead:
			return reduce.From(v.lead)
		default:
			return t.ofPresent(array, reduce.Means(t.zeroesNaNs(array)))
		}
	})
}

func (t *thinning) part(ctx context.Context, part outofcore.Part) (*device.Cloud, error) {
	if part.Crowd != nil {
		return t.crowd(ctx, part)
	}
	v, err := t.group(ctx, part)
	if err != nil {
		return nil, err
	}
	defer v.close()
	return t.reduce(ctx, v, part.Cloud, func(int) {})
}
