package reduce

import (
	"cmp"
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
)

// negativeZero is the bits of each channel of a point without a colour; see geom.Cloud.PartlyColored.
const negativeZero = 1 << 31

// Colored is Present for the colours of a cloud that is PartlyColored. It compares bits, since true black is present.
func Colored(ctx context.Context, g Groups, colors *device.Column) (own Groups, present int, err error) {
	floats := device.Values[float32](colors)
	bits := &device.Array[uint32]{Device: floats.Device, Len: floats.Len, Host: device.Reinterpret[uint32](floats.Host), Buffer: floats.Buffer}
	return Column[uint32]{Array: bits, Width: colors.Width}.present(ctx, g, new(float64(negativeZero)))
}

// KeepingUncolored is a reducer for the groups from Colored. A voxel without any colour keeps its negative zeros,
// which arithmetic would lose, so that a later step passes over it too.
func KeepingUncolored(reducer Reducer) Reducer {
	return func(ctx context.Context, g Groups, colors *device.Column) (*device.Column, error) {
		rows, err := g.FirstRows(ctx)
		if err != nil {
			return nil, err
		}
		defer rows.Close()
		read := func(reducer Reducer) ([]byte, error) {
			column, err := reducer(ctx, g, colors)
			if err != nil {
				return nil, err
			}
			defer column.Close()
			return column.Read(ctx)
		}
		reduced, reducedErr := read(reducer)
		firsts, err := read(From(rows))
		if err := cmp.Or(reducedErr, err); err != nil {
			return nil, err
		}
		channels := device.Reinterpret[uint32](reduced)
		for i, bits := range device.Reinterpret[uint32](firsts) {
			if bits == negativeZero {
				channels[i] = bits
			}
		}
		return device.LendColumn(ctx, colors.Device, colors.Type, colors.Width, reduced)
	}
}
