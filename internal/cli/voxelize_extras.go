package cli

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

// voxelizeExtras are the arrays that voxelize can write beside Open3D's four.
type voxelizeExtras struct {
	pointVoxels, padded bool
	channels            []string
	// columns holds, for each input, the arrays whose rows are joined into features of so many values.
	columns [][]geom.Array
	width   int
}

func (e *voxelizeExtras) register(flags *pflag.FlagSet) {
	flags.BoolVar(&e.pointVoxels, "point-voxels", false, "also write each point's voxel, or -1")
	flags.BoolVar(&e.padded, "padded", false, "also write features as [voxels, max points, channels], with counts; needs --max-points")
	flags.StringSliceVar(&e.channels, "channels", nil, "the `NAMES` that --padded lays out: points, colors or attributes (default: points, and any intensity and features)")
}

func (e *voxelizeExtras) check(options voxel.Options) error {
	if e.padded && options.MaxPoints == nil {
		return usagef("--padded needs the number of points to pad to; add --max-points N")
	}
	if !e.padded && e.channels != nil {
		return usagef("--channels chooses what --padded writes; add --padded")
	}
	return nil
}

func arraysOf(cloud *geom.Cloud) (names []string, arrays []geom.Array) {
	names, arrays = []string{"points"}, []geom.Array{cloud.Points}
	if cloud.Colors != nil {
		names, arrays = append(names, "colors"), append(arrays, geom.NewArray(cloud.Colors, cloud.Len(), 3))
	}
	for _, attribute := range cloud.Attributes {
		names, arrays = append(names, attribute.Name), append(arrays, attribute.Array)
	}
	return names, arrays
}

// collect finds the channels in each input.
func (e *voxelizeExtras) collect(paths []string, clouds []*geom.Cloud) error {
	if !e.padded {
		return nil
	}
	for i, cloud := range clouds {
		names, arrays := arraysOf(cloud)
		if len(e.channels) == 0 {
			e.channels = slices.DeleteFunc([]string{"points", "intensity", "features"}, func(name string) bool { return !slices.Contains(names, name) })
		}
		var columns []geom.Array
		width := 0
		for _, name := range e.channels {
			at := slices.Index(names, strings.TrimSpace(name))
			if at < 0 {
				return fmt.Errorf("%s has no %q; give --channels from %s", paths[i], name, strings.Join(names, ", "))
			}
			columns, width = append(columns, arrays[at]), width+product(arrays[at].Shape[1:])
		}
		if i > 0 && width != e.width {
			return fmt.Errorf("%s gives %s, but %s gives %d; choose --channels that they share", paths[i], counted(width, "channel"), paths[0], e.width)
		}
		e.columns, e.width = append(e.columns, columns), width
	}
	return nil
}

// joinFeatures returns a row of all channels for each point of each input.
func joinFeatures[T float32 | float64](e voxelizeExtras) (features []T, rows int) {
	for _, columns := range e.columns {
		n, offset := columns[0].Rows(), rows*e.width
		features, rows = append(features, make([]T, n*e.width)...), rows+n
		for _, column := range columns {
			values, width := reflect.ValueOf(column.Data), product(column.Shape[1:])
			for i := range n * width {
				feature := &features[offset+i/width*e.width+i%width]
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
			offset += width
		}
	}
	return features, rows
}

func extraArrays[T float32 | float64](ctx context.Context, dev *engine.Device, result *voxel.Result, e voxelizeExtras, options voxel.Options) (arrays []geom.NamedArray, err error) {
	if e.pointVoxels {
		voxels, err := result.PointVoxels(ctx)
		if err != nil {
			return nil, err
		}
		if err := moveToHost(ctx, &arrays, "point_voxel_indices", voxels); err != nil {
			return nil, err
		}
	}
	if !e.padded {
		return arrays, nil
	}
	values, rows := joinFeatures[T](e)
	features, err := tensor.From(ctx, dev, values, rows, e.width)
	if err != nil {
		return nil, err
	}
	padded, counts, err := voxel.PadFeatures(ctx, result, features, *options.MaxPoints)
	if err = errors.Join(err, features.Close()); err != nil {
		return nil, err
	}
	err = errors.Join(moveToHost(ctx, &arrays, "voxel_features", padded), moveToHost(ctx, &arrays, "voxel_num_points", counts))
	return arrays, err
}

// moveToHost appends an array to arrays, and frees it on its device.
func moveToHost[T voxel.Feature](ctx context.Context, arrays *[]geom.NamedArray, name string, array *tensor.Array[T]) error {
	values, err := array.Read(ctx)
	*arrays = append(*arrays, named(name, values, array.Shape()...))
	return errors.Join(err, array.Close())
}
