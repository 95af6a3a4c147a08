package pcd

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
)

// maxExpansion is LZF's best: three bytes that repeat 264.
const maxExpansion = 88

var errDamaged = errors.New("the compressed data is damaged; copy or export the file again")

// openCompressed unpacks all the data, since it holds every x before any y.
func (h *header) openCompressed(lines *text.Lines) (*table.Table, error) {
	data, err := lines.Binary()
	if err != nil {
		return nil, err
	}
	var planes []byte
	if h.points > 0 {
		if planes, err = h.unpack(data); err != nil {
			return nil, err
		}
	}
	cloud, err := h.newTable(true)
	var parts []*io.SectionReader
	var offset int64
	for _, stride := range cloud.Strides {
		size := int64(stride) * int64(h.points)
		parts = append(parts, io.NewSectionReader(bytes.NewReader(planes), offset, size))
		offset += size
	}
	cloud.Start = table.StartAt(parts...)
	return cloud, err
}

func (h *header) unpack(data *io.SectionReader) ([]byte, error) {
	var sizes struct{ Packed, Unpacked uint32 }
	if err := binary.Read(data, binary.LittleEndian, &sizes); err != nil {
		return nil, table.EndIsTruncation(err)
	}
	if err := table.CheckRoom(uint64(sizes.Packed), "compressed bytes", 1, data.Size()-8); err != nil {
		return nil, err
	}
	if int(sizes.Unpacked) != h.points*rowBytes(h.fields) {
		h.fields = slices.DeleteFunc(h.fields, field.isPadding) // PCL does not store padding here.
	}
	if need := h.points * rowBytes(h.fields); int(sizes.Unpacked) != need {
		return nil, fmt.Errorf("%d points need %d bytes, but the compressed data holds %d; export the file again", h.points, need, sizes.Unpacked)
	}
	if int(sizes.Unpacked) > maxExpansion*int(sizes.Packed) {
		return nil, errDamaged
	}
	if err := table.CheckWhole(int64(sizes.Packed)+int64(sizes.Unpacked), "save it as binary PCD, which is read in pieces"); err != nil {
		return nil, err
	}
	packed, planes := make([]byte, sizes.Packed), make([]byte, sizes.Unpacked)
	if err := table.FillFrom(data)(packed); err != nil {
		return nil, err
	}
	return planes, expandLZF(planes, packed)
}

// expandLZF fills all of out from all of packed, a sequence of literal runs and references to earlier output.
func expandLZF(out, packed []byte) error {
	in, at := 0, 0
	for in+1 < len(packed) {
		control := int(packed[in])
		in++
		length := control >> 5
		if length == 0 {
			length = control + 1
			if in+length > len(packed) || at+length > len(out) {
				return errDamaged
			}
			at += copy(out[at:], packed[in:in+length])
			in += length
			continue
		}
		if length == 7 {
			length += int(packed[in])
			if in++; in == len(packed) {
				return errDamaged
			}
		}
		from, end := at-(control&0x1f)<<8-int(packed[in])-1, at+length+2
		in++
		if from < 0 || end > len(out) {
			return errDamaged
		}
		for at < end { // A reference may overlap its own output, and so repeat.
			at += copy(out[at:end], out[from:at])
		}
	}
	if in != len(packed) || at != len(out) {
		return errDamaged
	}
	return nil
}
