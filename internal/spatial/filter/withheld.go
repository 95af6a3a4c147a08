package filter

import (
	"context"
	"encoding/binary"
	"go/token"

	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// WithoutWithheld returns the points that count in voxels, means and pictures: all but those that LAS calls deleted.
// Once both clouds are counted, their difference is the number of those.
func WithoutWithheld(ctx context.Context, c *outofcore.Cloud) (*outofcore.Cloud, error) {
	at, isBit := attribute.FindWithheld(c.Schema.Attributes)
	if at < 0 {
		return c.Share(), nil
	}
	flag := field{array: record.FirstAttribute + at, stored: record.ElementType(c.Schema.Attributes[at].Data)}
	isWithheld, mask := compare(&value{kind: fieldValue, field: flag}, token.GTR, constant(0)), byte(0xff)
	if isBit {
		isWithheld, mask = hasWithheldBit(flag), attribute.WithheldBit
	}
	f := &filter{condition: isWithheld.negate()}
	live, err := f.cloud(ctx, c, func(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error) {
		if column := block.Columns[flag.array]; block.Device.GPU == nil && column.RowBytes() == 1 && !anyHas(column.Bytes[:block.Len], mask) {
			return block.Share(), nil // as nearly always
		}
		return f.keep(ctx, block, first)
	})
	if err != nil {
		return nil, err
	}
	return live.InBlocksOfAnySize(c), nil
}

// hasWithheldBit goes by ranges, since a text or PLY file may hold the four flags in any type.
func hasWithheldBit(flags field) *condition {
	between := func(low, high float64) *condition {
		v := &value{kind: fieldValue, field: flags}
		return &condition{kind: allOf, parts: []*condition{compare(v, token.GEQ, constant(low)), compare(v, token.LSS, constant(high))}}
	}
	const bit = attribute.WithheldBit
	return &condition{kind: anyOf, parts: []*condition{between(bit, 2*bit), between(3*bit, 4*bit)}}
}

func anyHas(values []byte, mask byte) bool {
	var all uint64
	for ; len(values) >= 8; values = values[8:] {
		all |= binary.LittleEndian.Uint64(values)
	}
	for _, value := range values {
		all |= uint64(value)
	}
	return all&(0x0101010101010101*uint64(mask)) != 0
}

// OnlyWithoutWithheld is WithoutWithheld and then Only, and reads no more of c than it must.
func OnlyWithoutWithheld(ctx context.Context, c *outofcore.Cloud, end int) (*outofcore.Cloud, error) {
	read := end
	if at, _ := attribute.FindWithheld(c.Schema.Attributes); at >= 0 {
		read = max(end, record.FirstAttribute+at+1)
	}
	flagged := c.Only(read)
	defer flagged.Close()
	live, err := WithoutWithheld(ctx, flagged)
	if err != nil {
		return nil, err
	}
	defer live.Close()
	return live.Only(end), nil
}
