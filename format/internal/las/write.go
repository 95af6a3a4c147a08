package las

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/internal/compute/record"
)

type writer struct {
	header
	extension
	tally tally
	// before and after are the variable-length records on each side of the points.
	before, after []byte
}

// Plan plans a file of LAS 1.4, in the point format that fits the cloud's attributes best.
func Plan(in output.Input) (*output.Plan, error) {
	if in.Schema.Dims() != 3 {
		return nil, fmt.Errorf("LAS holds points of 3 coordinates, not %d; write .npy or .npz", in.Schema.Dims())
	}
	s, err := newSurvey(in)
	if err != nil {
		return nil, err
	}
	p := choosePlan(in.Schema, s.trials.Holds)
	described, lost, err := p.addLeftOvers(in.Schema.Attributes)
	if err != nil {
		return nil, err
	}
	layout := &record.Layout{Stride: p.bytes, Blank: p.blank()}
	s.addSlots(layout, p)
	layout.Slots = append(layout.Slots, p.slots...)

	w := &writer{header: header{PointFormat: p.pointFormat, PointBytes: uint16(p.bytes)}, tally: emptyTally()}
	for axis, l := range s.lattices {
		w.Scale[axis], w.Offset[axis] = l.scale, l.offset
	}
	w.addGeoreference(s.reference)
	w.addRecord(extraBytesKey, described)
	return &output.Plan{
		Layout: layout, Lost: append(s.lost(), lost...), FiniteOnly: s.notFinite > 0,
		Head:   w.head,
		Look:   func(records []byte) { w.tally.add(records, layout.Stride, p.column("return_number")) },
		Finish: func(f *output.File, _ int) error { return f.Append(w.after) },
	}, nil
}

// addRecord puts a record that is not empty before the points, or after them if it is too long for that.
func (w *writer) addRecord(key recordKey, content []byte) {
	var user [16]byte
	copy(user[:], key.user)
	switch {
	case len(content) > math.MaxUint16:
		w.after = slices.Concat(w.after, packed(recordHeader[uint64]{User: user, ID: key.id, Length: uint64(len(content))}), content)
		w.ExtendedRecords++
	case len(content) > 0:
		w.before = slices.Concat(w.before, packed(recordHeader[uint16]{User: user, ID: key.id, Length: uint16(len(content))}), content)
		w.Records++
	}
}

// head returns all that precedes the points, as the tally has them so far.
func (w *writer) head(rows int) []byte {
	w.Signature, w.Major, w.Minor = [4]byte([]byte("LASF")), 1, 4
	w.System, w.Software = padded32("OTHER"), padded32("Voxcast")
	w.Size = uint16(binary.Size(w.header) + binary.Size(w.extension))
	w.PointsAt, w.Count, w.ByReturn = uint32(w.Size)+uint32(len(w.before)), uint64(rows), [15]uint64(w.tally.byReturn[1:])
	if w.ExtendedRecords > 0 {
		w.ExtendedRecordsAt = uint64(w.PointsAt) + w.Count*uint64(w.PointBytes)
	}
	if w.PointFormat < firstModernFormat && w.Count <= math.MaxUint32 {
		w.LegacyCount = uint32(w.Count)
		for i := range w.LegacyByReturn {
			w.LegacyByReturn[i] = uint32(w.ByReturn[i])
		}
	}
	for axis := 0; axis < len(w.Bounds) && rows > 0; axis++ {
		l := lattice{w.Scale[axis], w.Offset[axis]}
		first, last := l.value(float64(w.tally.low[axis])), l.value(float64(w.tally.high[axis]))
		w.Bounds[axis].Min, w.Bounds[axis].Max = min(first, last), max(first, last)
	}
	return slices.Concat(packed(w.header), packed(w.extension), w.before)
}

func packed(header any) []byte {
	content, _ := binary.Append(nil, binary.LittleEndian, header) // Only a type without a fixed size fails.
	return content
}
