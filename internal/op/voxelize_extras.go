package op

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
	"github.com/voxcast/voxcast/voxel"
)

// voxelizeExtras are the arrays that voxelize can write beside Open3D's four.
type voxelizeExtras struct {
	PointVoxels bool     `flag:"point-voxels" help:"also write point_voxel_indices, which holds each point's voxel or -1"`
	Padded      bool     `flag:"padded" help:"also write voxel_features, of shape [voxels, max points, channels], and voxel_num_points; it needs --max-points"`
	Channels    []string `flag:"channels" help:"the {NAMES} of the channels for --padded: points, colors or attributes (default: points, and any intensity and features)"`

	// columns holds, for each input, the arrays whose rows are joined into features of so many values.
	columns [][]geom.NamedArray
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

// channelsOf returns the arrays that can be channels.
func channelsOf(cloud *geom.Cloud) []geom.NamedArray {
	arrays := []geom.NamedArray{{Name: "points", Array: cloud.Points}}
	if cloud.HasColor() {
		arrays = append(arrays, named("colors", cloud.Colors, cloud.Len(), 3))
	}
	return append(arrays, cloud.Attributes...)
}

// collect finds the channels in each input.
func (e *voxelizeExtras) collect(paths []string, clouds []*geom.Cloud) error {
	if !e.Padded {
		return nil
	}
	for i, cloud := range clouds {
		arrays := channelsOf(cloud)
		if strings.Join(e.Channels, "") == "" {
			e.Channels = slices.DeleteFunc([]string{"points", "intensity", "features"}, func(name string) bool { return attribute.Find(arrays, name) < 0 })
		}
		var columns []geom.NamedArray
		width := 0
		for _, name := range e.Channels {
			at := attribute.Find(arrays, strings.TrimSpace(name))
			if at < 0 {
				return fmt.Errorf("%s has no %q; give --channels from %s", paths[i], name, strings.Join(attributeNames(&geom.Cloud{Attributes: arrays}), ", "))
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
func (e *voxelizeExtras) arrays(ctx context.Context, job *Job, cloud *geom.Cloud, batch *voxel.Batch, options voxel.Options) (arrays []geom.NamedArray, err error) {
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
	pad := padFeatures[float32]
	if isFloat64(cloud.Points) {
		pad = padFeatures[float64]
	}
	padded, err := pad(ctx, opaque.Unwrap(job.Device), e, batch, cloud.Len(), slots)
	return append(arrays, padded...), err
}

func eachVoxel(ctx context.Context, batch *voxel.Batch, visit func(row int, points []int64)) error {
	return parallel.For(ctx, len(batch.PointRowSplits)-1, 1<<14, func(_, first, end int) {
		for row := first; row < end; row++ {
			visit(row, batch.PointIndices[batch.PointRowSplits[row]:batch.PointRowSplits[row+1]])
		}
	})
}

func padFeatures[T float32 | float64](ctx context.Context, dev *device.Device, e *voxelizeExtras, batch *voxel.Batch, points, slots int) ([]geom.NamedArray, error) {
	valueBytes := int(unsafe.Sizeof(T(0)))
	if err := (memory.Need{Count: points, Each: e.width * valueBytes, What: "points' features"}).Check(dev.HostMemory); err != nil {
		return nil, err
	}
	features, start := make([]T, points*e.width), 0
	for _, columns := range e.columns {
		at := start
		for _, column := range columns {
			width := product(column.Shape[1:])
			copyColumn(features[min(at, len(features)):], e.width, column, width)
			at += width
		}
		start += columns[0].Rows() * e.width
	}
	voxels := len(batch.PointRowSplits) - 1
	if err := reduce.CheckPadding(dev, voxels, slots, e.width, valueBytes); err != nil {
		return nil, err
	}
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
func copyColumn[T float32 | float64](to []T, stride int, column geom.NamedArray, width int) {
	if same, ok := column.Data.([]T); ok && column.NoData == nil {
		for row := 0; row*width < len(same); row++ {
			copy(to[row*stride:], same[row*width:][:width])
		}
		return
	}
	for i, value := range attribute.Values(column) {
		to[i/width*stride+i%width] = T(value)
	}
}
