package voxel

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
	"github.com/voxcast/voxcast/tensor"
)

// PointVoxels returns [N]: for each point of the input, its voxel's row in the result. That is -1 for a point that
// was dropped, or that a cap removed.
func (r *Result) PointVoxels(ctx context.Context) (*tensor.Array[int32], error) {
	if err := r.pointIndices.Check(); err != nil {
		return nil, err
	}
	voxels, err := reduce.PointVoxels(ctx, r.groups())
	if err != nil {
		return nil, err
	}
	return asTensor(voxels, r.points), nil
}

// PadFeatures lays out features [N,...], which have a row for each point of the result's input, as detection networks
// take them. Padded is [M,maxPoints,...]: the rows of each voxel's first points, then zeros. Counts is [M]: how many
// of those rows are points.
func PadFeatures[F Feature](ctx context.Context, r *Result, features *tensor.Array[F], maxPoints int) (padded *tensor.Array[F], counts *tensor.Array[int32], err error) {
	column, err := columnOf(r, features)
	if err != nil {
		return nil, nil, err
	}
	hostBytes := 0
	if column.Device.GPU == nil {
		hostBytes = int(unsafe.Sizeof(*new(F)))
	}
	if err := reduce.CheckPadding(column.Device, r.Len(), maxPoints, column.Width, hostBytes); err != nil {
		return nil, nil, err
	}
	rows, filled, err := reduce.Pad(ctx, r.groups(), column, maxPoints)
	if err != nil {
		return nil, nil, err
	}
	return asTensor(rows, withRows(features.Shape(), r.Len(), maxPoints)...), asTensor(filled, r.Len()), nil
}

func (r *Result) groups() reduce.Groups {
	return reduce.Groups{Order: r.pointIndices, Splits: r.pointRowSplits, Points: r.points}
}

// columnOf checks that features belong to the points of a result.
func columnOf[F Feature](r *Result, features *tensor.Array[F]) (column reduce.Column[F], err error) {
	if r == nil {
		return column, errors.New("the result is nil; give that of Voxelize")
	}
	if features == nil {
		return column, errors.New("the features are missing")
	}
	array := opaque.Unwrap(features)
	if err := errors.Join(r.pointIndices.Check(), array.Check()); err != nil {
		return column, err
	}
	if array.Device != r.pointIndices.Device {
		return column, errors.New("the features and the points are on different devices; put them on one")
	}
	if len(array.Shape) == 0 || array.Shape[0] != r.points {
		return column, fmt.Errorf("the features have shape %v; they need a row for each of the %d points", array.Shape, r.points)
	}
	return reduce.Column[F]{Array: array, Width: record.Width(array.Shape)}, nil
}

func asTensor[F Feature](array *device.Array[F], shape ...int) *tensor.Array[F] {
	array.Shape = shape
	return opaque.Fill(new(tensor.Array[F]), array)
}
