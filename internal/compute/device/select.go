package device

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// hostRows is how many rows a core takes at a time.
const hostRows = 1 << 14

func selectRows(ctx context.Context, columns []*Column, rows *Array[uint32]) (selected []*Column, err error) {
	dev := rows.Device
	if dev.GPU == nil {
		for _, c := range columns {
			selected = append(selected, NewHostColumn(dev, c.Type, rows.Len, c.Width))
		}
		return selected, parallel.ForNearby(ctx, rows.Host[:rows.Len], func(start, end int) {
			for i, c := range columns {
				GatherRows(selected[i].Bytes[start*c.RowBytes():], c.Bytes, rows.Host[start:end], c.RowBytes())
			}
		})
	}
	if err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("select")
		for _, c := range columns {
			size, buffer := c.RowBytes(), (*gpu.Buffer)(nil)
			if size%4 == 0 {
				buffer = j.Alloc(rows.Len * size)
				prim.Gather{Source: c.Buffer, Rows: rows.Buffer, Len: rows.Len, Width: size / 4}.Into(j, buffer)
			} else {
				buffer = j.Zeros(rows.Len * size)
				m := move{from: side{buffer: c.Buffer, stride: size}, to: side{buffer: buffer, stride: size}, rows: rows.Len, listed: rows.Buffer}
				m.bits(j, bitsParams{Bytes: uint32(size)})
			}
			selected = append(selected, KeepColumn(j, dev, buffer, c.Type, rows.Len, c.Width))
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return selected, nil
}

// TakeRows copies some rows of a cloud on the host. The copy is one item, and no image.
func TakeRows(cloud *geom.Cloud, rows []uint32) *geom.Cloud {
	taken := record.WithArrays(cloud, len(rows), func(_ int, own geom.Array) any {
		t, width := record.ElementType(own.Data), record.Width(own.Shape)
		data := t.Make(len(rows) * width)
		if width > 0 {
			GatherRows(record.Bytes(data), record.Bytes(own.Data), rows, width*t.Size())
		}
		return data
	})
	taken.RowSplits, taken.Width, taken.Height = nil, 0, 0
	return taken
}

// GatherRows copies the given rows, of so many bytes each, to the start of to.
func GatherRows(to, from []byte, rows []uint32, size int) {
	switch size {
	case 0:
	case 1:
		gather(to, from, rows)
	case 2:
		gather(Reinterpret[uint16](to), Reinterpret[uint16](from), rows)
	case 4:
		gather(Reinterpret[uint32](to), Reinterpret[uint32](from), rows)
	case 8:
		gather(Reinterpret[uint64](to), Reinterpret[uint64](from), rows)
	case 12:
		gather(Reinterpret[struct{ x, y, z uint32 }](to), Reinterpret[struct{ x, y, z uint32 }](from), rows)
	case 24:
		gather(Reinterpret[struct{ x, y, z uint64 }](to), Reinterpret[struct{ x, y, z uint64 }](from), rows)
	default:
		for i, row := range rows {
			copy(to[i*size:][:size], from[int(row)*size:])
		}
	}
}

func gather[Row any](to, from []Row, rows []uint32) {
	to = to[:len(rows)]
	for i, row := range rows {
		to[i] = from[row]
	}
}
