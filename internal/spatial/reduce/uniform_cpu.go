package reduce

import (
	"bytes"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// uniformRows are compared or filled at a time.
const uniformRows = 1 << 18

// isUniform reports whether a column on cpu has the same integers in every row, as several fields of most surveys have.
func isUniform(c *device.Column) bool {
	size := c.RowBytes()
	if c.Device.GPU != nil || c.Type.Kind() == 'f' || c.Len == 0 || size == 0 {
		return false
	}
	var differs atomic.Bool
	parallel.Do(parallel.Blocks(c.Len-1, uniformRows), func(block int) {
		own := c.Bytes[block*uniformRows*size : min(c.Len, (block+1)*uniformRows+1)*size]
		if !differs.Load() && !bytes.Equal(own[size:], own[:len(own)-size]) {
			differs.Store(true)
		}
	})
	return !differs.Load()
}

// repeated returns a column's first row so many times.
func repeated(c *device.Column, rows int) *device.Column {
	made, size := device.NewHostColumn(c.Device, c.Type, rows, c.Width), c.RowBytes()
	parallel.Do(parallel.Blocks(rows, uniformRows), func(block int) {
		own := made.Bytes[block*uniformRows*size : min(rows, (block+1)*uniformRows)*size]
		for done := copy(own, c.Bytes[:size]); done < len(own); {
			done += copy(own[done:], own[:done])
		}
	})
	return made
}
