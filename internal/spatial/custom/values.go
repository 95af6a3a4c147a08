package custom

import (
	"encoding/binary"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
)

// value is one number that a kernel reads of each point.
type value struct {
	filter.Stored
	isFromCorner bool
}

// valuesParams mirrors wgsl/custom/values.wgsl.
type valuesParams struct {
	Width, Component, Bytes, Kind, Bit, _, _, _ uint32
	Origin                                      float64
	Missing                                     uint64
	HasMissing, Rows, At, _                     uint32
}

func bitsOf(stored []byte) uint64 {
	return binary.LittleEndian.Uint64(append(stored, make([]byte, 8)...))
}

// convert returns the block's shader.ValuesArray.
func (c *call) convert(j *gpu.Job, block *device.Cloud) (*gpu.Buffer, error) {
	count := len(c.values) * block.Len
	if count > device.MaxElements {
		return nil, fmt.Errorf("%w: the kernel reads %d values of the points at once, but an array holds at most %d", gpu.ErrTooLarge, count, device.MaxElements)
	}
	values := j.Alloc(4 * count)
	for i, v := range c.values {
		column := block.Columns[v.Array]
		params := valuesParams{
			Width: uint32(column.Width), Component: uint32(v.Component), Bytes: uint32(column.Type.Size()), Kind: uint32(column.Type.Kind()), Bit: uint32(v.Bit),
			Rows: uint32(block.Len), At: uint32(i * block.Len),
		}
		if v.isFromCorner {
			params.Origin = c.corner[v.Component]
		}
		if at := v.Array - record.FirstAttribute; at >= 0 && v.Bit == 0 && block.Schema.Attributes[at].NoData != nil {
			if mark := column.Type.Store(*block.Schema.Attributes[at].NoData); mark != nil {
				params.Missing, params.HasMissing = bitsOf(mark), 1
			}
		}
		j.Launch(valuesKernel, gpu.Groups(block.Len, gpu.Threads), &params, gpu.Arrays{"column": column.Buffer, "values": values})
	}
	return values, nil
}
