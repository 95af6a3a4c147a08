package las

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/copc"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

type writer struct {
	header
	extension
	timeExtension
	plan  plan
	tally tally
	// before and after are the variable-length records on each side of the points.
	before, after []byte
	// waveformsAfter is where in after the waveforms lie, if there are any.
	waveformsAfter int
	compressed     bool
}

// Plan plans a file of LAS 1.4, or 1.5 if its times need that, in the point format that fits the cloud's attributes best.
func Plan(in output.Input) (*output.Plan, error) {
	_, plan, err := newWriter(in, false)
	return plan, err
}

func newWriter(in output.Input, isCOPC bool) (*writer, *output.Plan, error) {
	if in.Schema.Dims() != 3 {
		return nil, nil, fmt.Errorf("LAS holds points of 3 coordinates, not %d; write .npy or .npz", in.Schema.Dims())
	}
	s, err := newSurvey(in, isCOPC)
	if err != nil {
		return nil, nil, err
	}
	p := choosePlan(in.Schema, isCOPC, s.trials.Holds)
	described, lost, err := p.addLeftOvers(in.Schema, s.trials.Holds)
	if err != nil {
		return nil, nil, err
	}
	layout := &record.Layout{Stride: p.bytes, Blank: p.blank()}
	s.addSlots(layout, p)
	layout.Slots = append(layout.Slots, p.slots...)

	w := &writer{header: header{Minor: 4, PointFormat: p.pointFormat, PointBytes: uint16(p.bytes)}, plan: p, tally: emptyTally()}
	for axis, l := range s.lattices {
		w.Scale[axis], w.Offset[axis] = l.scale, l.offset
	}
	if isCOPC {
		w.addOwnRecord(recordKey{copc.User, copc.InfoID}, make([]byte, copc.InfoBytes))
	}
	lost = append(lost, w.addGeoreference(s.reference)...)
	w.addOwnRecord(extraBytesKey, described)
	lost = append(lost, w.addMetadata(s.reference, isCOPC)...)
	if isCOPC && attribute.Find(in.Schema.Attributes, "wavepacket_index") >= 0 {
		lost = append(lost, "the waveforms as such (their fields become extra bytes)")
	}
	return w, &output.Plan{
		Layout: layout, Lost: append(s.lost(), lost...), FiniteOnly: s.notFinite > 0,
		Head: func(rows int) []byte { return w.head(rows, uint64(rows)*uint64(w.PointBytes)) },
		Look: func(records []byte) {
			if w.tally.add(records, layout.Stride, p.column("return_number")); w.Minor == 5 || isCOPC {
				w.tally.addTimes(records, layout.Stride, p.column("gps_time"))
			}
		},
		Finish: func(f *output.File, _ int) error { return f.Append(w.after) },
	}, nil
}

// addOwnRecord adds one that says how to read the points, unless it is empty.
func (w *writer) addOwnRecord(key recordKey, content []byte) {
	if len(content) > 0 {
		w.addRecord(geom.LASRecord{User: key.user, ID: key.id, Data: content})
	}
}

// addRecord puts a record before the points, unless it was after them or is too long for that.
func (w *writer) addRecord(r geom.LASRecord) {
	var user [16]byte
	copy(user[:], r.User)
	if r.Extended || len(r.Data) > math.MaxUint16 {
		w.after = append(append(w.after, packed(recordHeader[uint64]{User: user, ID: r.ID, Length: uint64(len(r.Data)), Description: padded32(r.Description)})...), r.Data...)
		w.ExtendedRecords++
	} else {
		w.before = append(append(w.before, packed(recordHeader[uint16]{User: user, ID: r.ID, Length: uint16(len(r.Data)), Description: padded32(r.Description)})...), r.Data...)
		w.Records++
	}
}

// head returns all that precedes the points, as the tally has them so far. They take pointBytes in all.
func (w *writer) head(rows int, pointBytes uint64) []byte {
	var times []byte
	if w.Minor == 5 {
		if rows > 0 {
			w.MinTime, w.MaxTime = w.tally.earliest, w.tally.latest
		}
		times = packed(w.timeExtension)
	}
	w.Signature, w.Major, w.Software = [4]byte([]byte("LASF")), 1, padded32("Voxcast")
	w.Size = uint16(binary.Size(w.header) + binary.Size(w.extension) + len(times))
	w.PointsAt, w.Count, w.ByReturn = uint32(w.Size)+uint32(len(w.before)), uint64(rows), [15]uint64(w.tally.byReturn[1:])
	if w.ExtendedRecords > 0 {
		w.ExtendedRecordsAt = uint64(w.PointsAt) + pointBytes
	}
	if w.Encoding&internalWaveformsBit != 0 {
		w.WaveformsAt = w.ExtendedRecordsAt + uint64(w.waveformsAfter)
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
	stored := w.header
	if w.compressed {
		stored.PointFormat |= compressedBit
	}
	return slices.Concat(packed(stored), packed(w.extension), times, w.before)
}

func packed(header any) []byte {
	content, _ := binary.Append(nil, binary.LittleEndian, header) // Only a type without a fixed size fails.
	return content
}
