package filter

import (
	"context"
	"encoding/binary"
	"go/token"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// WithoutWithheld returns the points that count in voxels, means and pictures: all but those that LAS calls deleted.
// Once both clouds are counted, their difference is the number of those.
func WithoutWithheld(ctx context.Context, c *outofcore.Cloud) (*outofcore.Cloud, error) {
	isWithheld, array, mask := withheldIn(c.Schema)
	if isWithheld == nil {
		return c.Share(), nil
	}
	f := &filter{condition: isWithheld.negate()}
	live, err := f.cloud(ctx, c, func(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error) {
		if column := block.Columns[array]; block.Device.GPU == nil && column.RowBytes() == 1 && !anyHas(column.Bytes[:block.Len], mask) {
			return block.Share(), nil // as nearly always
		}
		return f.keep(ctx, block, first)
	})
	if err != nil {
		return nil, err
	}
	return live.InBlocksOfAnySize(c), nil
}

// withheldIn returns nil if no point can be. Otherwise the array says so, and a byte of it has a bit of the mask.
func withheldIn(schema *geom.Cloud) (isWithheld *condition, array int, mask byte) {
	at, isBit := attribute.FindWithheld(schema.Attributes)
	if at < 0 {
		return nil, 0, 0
	}
	flag := field{array: record.FirstAttribute + at, stored: record.ElementType(schema.Attributes[at].Data)}
	if isBit {
		return hasWithheldBit(flag), flag.array, attribute.WithheldBit
	}
	return compare(&value{kind: fieldValue, field: flag}, token.GTR, constant(0)), flag.array, 0xff
}

// UsableRows lists the rows of a block whose points are finite and not withheld, and counts the withheld.
func UsableRows(ctx context.Context, block *device.Cloud) (rows *device.Column, withheld int, err error) {
	usable := &condition{kind: allOf}
	for axis := range 3 {
		v := coordinate(block.Schema, axis)
		usable.parts = append(usable.parts, compare(v, token.GTR, constant(math.Inf(-1))), compare(v, token.LSS, constant(math.Inf(1))))
	}
	if isWithheld, _, _ := withheldIn(block.Schema); isWithheld != nil {
		usable.parts = append(usable.parts, isWithheld.negate())
	}
	if rows, err = (&filter{condition: usable}).rows(ctx, block, 0); err != nil || rows.Len == block.Len {
		return rows, 0, err
	}
	if isWithheld, _, _ := withheldIn(block.Schema); isWithheld != nil {
		listed, err := (&filter{condition: isWithheld}).rows(ctx, block, 0)
		if err != nil {
			rows.Close()
			return nil, 0, err
		}
		defer listed.Close()
		withheld = listed.Len
	}
	return rows, withheld, nil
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
