package op

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
	"github.com/voxcast/voxcast/voxel"
)

// voxelizeExtras are the arrays that voxelize can write beside Open3D's four.
type voxelizeExtras struct {
	PointVoxels bool     `flag:"point-voxels" help:"also write each point's voxel, or -1"`
	Padded      bool     `flag:"padded" help:"also write features as [voxels, max points, channels], with counts; needs --max-points"`
	Channels    []string `flag:"channels" help:"the {NAMES} that --padded lays out: points, colors or attributes (default: points, and any intensity and features)"`

	// columns holds, for each input, the arrays whose rows are joined into features of so many values.
	columns [][]geom.Array
	width   int
}

func (e *voxelizeExtras) check(maxPoints *int) error {
	if e.Padded && maxPoints == nil {
		return Usagef("--padded needs the number of points to pad to; add --max-points N")
	}
	if !e.Padded && e.Channels != nil {
		return Usagef("--channels chooses what --padded writes; add --padded")
	}
	return nil
}

func arraysOf(cloud *geom.Cloud) (names []string, arrays []geom.Array) {
	names, arrays = []string{"points"}, []geom.Array{cloud.Points}
	if cloud.HasColor() {
		names, arrays = append(names, "colors"), append(arrays, geom.NewArray(cloud.Colors, cloud.Len(), 3))
	}
	for _, attribute := range cloud.Attributes {
		names, arrays = append(names, attribute.Name), append(arrays, attribute.Array)
	}
	return names, arrays
}

// collect finds the channels in each input.
func (e *voxelizeExtras) collect(paths []string, clouds []*geom.Cloud) error {
	if !e.Padded {
		return nil
	}
	for i, cloud := range clouds {
		names, arrays := arraysOf(cloud)
		if strings.Join(e.Channels, "") == "" {
			e.Channels = slices.DeleteFunc([]string{"points", "intensity", "features"}, func(name string) bool { return !slices.Contains(names, name) })
		}
		var columns []geom.Array
		width := 0
		for _, name := range e.Channels {
			at := slices.Index(names, strings.TrimSpace(name))
			if at < 0 {
				return fmt.Errorf("%s has no %q; give --channels from %s", paths[i], name, strings.Join(names, ", "))
			}
			columns, width = append(columns, arrays[at]), width+product(arrays[at].Shape[1:])
		}
		if i > 0 && width != e.width {
			return fmt.Errorf("%s gives %s, but %s gives %d; choose --channels that they share", paths[i], Counted(width, "channel"), paths[0], e.width)
		}
		e.columns, e.width = append(e.columns, columns), width
	}
	return nil
}

// arrays lays the extras out on the host, where their values already are and where they are wanted.
func (e *voxelizeExtras) arrays(ctx context.Context, cloud *geom.Cloud, batch *voxel.Batch, options voxel.Options) (arrays []geom.NamedArray, err error) {
	voxels := len(batch.PointRowSplits) - 1
	if e.PointVoxels {
		rows := slices.Repeat([]int32{-1}, cloud.Len())
		err = eachVoxel(ctx, batch, func(row int, points []int64) {
			for _, point := range points {
				rows[point] = int32(row)
			}
		})
		arrays = append(arrays, named("point_voxel_indices", rows, len(rows)))
	}
	if !e.Padded || err != nil {
		return arrays, err
	}
	slots := *options.MaxPoints
	if err := reduce.CheckPadding(voxels, slots, e.width); err != nil {
		return nil, err
	}
	pad := padFeatures[float32]
	if isFloat64(cloud.Points) {
		pad = padFeatures[float64]
	}
	padded, err := pad(ctx, e, batch, cloud.Len(), slots)
	return append(arrays, padded...), err
}

func eachVoxel(ctx context.Context, batch *voxel.Batch, visit func(row int, points []int64)) error {
	return parallel.For(ctx, len(batch.PointRowSplits)-1, 1<<14, func(_, first, end int) {
		for row := first; row < end; row++ {
			visit(row, batch.PointIndices[batch.PointRowSplits[row]:batch.PointRowSplits[row+1]])
		}
	})
}

func padFeatures[T float32 | float64](ctx context.Context, e *voxelizeExtras, batch *voxel.Batch, points, slots int) ([]geom.NamedArray, error) {
	features, start := make([]T, points*e.width), 0
	for _, columns := range e.columns {
		at := start
		for _, column := range columns {
			width := product(column.Shape[1:])
			copyColumn(features[min(at, len(features)):], e.width, column.Data, width)
			at += width
		}
		start += columns[0].Rows() * e.width
	}
	voxels := len(batch.PointRowSplits) - 1
	padded, counts := make([]T, voxels*slots*e.width), make([]int32, voxels)
	err := eachVoxel(ctx, batch, func(row int, points []int64) {
		counts[row] = int32(len(points))
		for slot, point := range points {
			copy(padded[(row*slots+slot)*e.width:], features[int(point)*e.width:][:e.width])
		}
	})
	return []geom.NamedArray{named("voxel_features", padded, voxels, slots, e.width), named("voxel_num_points", counts, voxels)}, err
}

// copyColumn converts rows of width values into the first places of rows of stride values.
func copyColumn[T float32 | float64](to []T, stride int, data any, width int) {
	if same, ok := data.([]T); ok {
		for row := 0; row*width < len(same); row++ {
			copy(to[row*stride:], same[row*width:][:width])
		}
		return
	}
	values := reflect.ValueOf(data)
	for i := range values.Len() {
		feature := &to[i/width*stride+i%width]
		switch value := values.Index(i); {
		case value.CanFloat():
			*feature = T(value.Float())
		case value.CanInt():
			*feature = T(value.Int())
		case value.CanUint():
			*feature = T(value.Uint())
		case value.Bool():
			*feature = 1
		}
	}
}
