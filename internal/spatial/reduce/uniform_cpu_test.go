package reduce

import (
	"bytes"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
)

func TestOneOtherRowAnywhereMakesAColumnDiffer(t *testing.T) {
	const rows = 2*uniformRows + 1
	row := []byte{1, 2, 3, 4}
	c := &device.Column{Device: new(device.Device), Type: record.Uint16, Len: rows, Width: 2, Bytes: bytes.Repeat(row, rows)}
	if !isUniform(c) || !bytes.Equal(repeated(c, uniformRows+5).Bytes, bytes.Repeat(row, uniformRows+5)) {
		t.Error("equal rows are not uniform, or not repeated")
	}
	for _, from := range []int{1, uniformRows - 1, uniformRows, uniformRows + 1, rows - 1} {
		c.Bytes = append(bytes.Repeat(row, from), bytes.Repeat([]byte{1, 2, 3, 5}, rows-from)...)
		if isUniform(c) {
			t.Errorf("a change at row %d is not seen", from)
		}
	}
}
