package las

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

const writeBytes = 256 << 10

type writer struct {
	header
	extension
	plan  plan
	cloud *geom.Cloud
	// rows lists the finite points, which are all that LAS can hold.
	rows     []int
	lattices [3]lattice
	white    float64
	// before and after are the variable-length records on each side of the points.
	before, after []any
}

func newWriter(cloud *geom.Cloud) (*writer, error) {
	if cloud.Dims() != 3 {
		return nil, fmt.Errorf("LAS holds points of 3 coordinates, not %d; write .npy or .npz", cloud.Dims())
	}
	var reference geom.Georeference
	if cloud.Georeference != nil {
		reference = *cloud.Georeference
	}
	w := &writer{plan: choosePlan(cloud), cloud: cloud, white: whiteFor(cloud.Colors, reference), rows: make([]int, 0, cloud.Len())}
	for row := range cloud.Len() {
		if cloud.Point(row).IsFinite() {
			w.rows = append(w.rows, row)
		}
	}
	if err := w.chooseLattices(reference); err != nil {
		return nil, err
	}
	descriptors, err := w.plan.describeExtraBytes()
	if err != nil {
		return nil, err
	}
	described, err := binary.Append(nil, binary.LittleEndian, descriptors)
	if err != nil {
		return nil, err
	}
	w.PointFormat = w.plan.pointFormat
	w.addGeoreference(reference)
	w.addRecord(extraBytesKey, described)
	w.completeHeader()
	return w, nil
}

// Write saves a cloud as LAS 1.4, in the point format that fits its attributes best.
func Write(out io.Writer, cloud *geom.Cloud) error {
	w, err := newWriter(cloud)
	if err != nil {
		return err
	}
	if err := writeAll(out, append([]any{w.header, w.extension}, w.before...)); err != nil {
		return err
	}
	if err := w.writePoints(out); err != nil {
		return err
	}
	return writeAll(out, w.after)
}

// whiteFor keeps a source's 8-bit colours as they were stored, unless they have since become finer.
func whiteFor(colors []float32, reference geom.Georeference) float64 {
	isFiner := func(value float32) bool { return float32(quantize(value, math.MaxUint8))/math.MaxUint8 != value }
	if reference.EightBitColor && !slices.ContainsFunc(colors, isFiner) {
		return math.MaxUint8
	}
	return math.MaxUint16
}

func quantize(color float32, white float64) uint16 {
	if !(color > 0) {
		return 0
	}
	return uint16(float64(min(color, 1))*white + 0.5)
}

func (w *writer) chooseLattices(reference geom.Georeference) error {
	values := make([]float64, len(w.rows))
	for axis := range w.lattices {
		for i, row := range w.rows {
			values[i] = w.cloud.Point(row)[axis]
		}
		l, err := chooseLattice(values, lattice{reference.Scale[axis], reference.Offset[axis]})
		if err != nil {
			return fmt.Errorf("%c %w", "xyz"[axis], err)
		}
		w.lattices[axis], w.Scale[axis], w.Offset[axis] = l, l.scale, l.offset
		if len(values) > 0 {
			w.Bounds[axis].Min, w.Bounds[axis].Max = l.value(l.step(slices.Min(values))), l.value(l.step(slices.Max(values)))
		}
	}
	return nil
}

// addRecord puts a record that is not empty before the points, or after them if it is too long for that.
func (w *writer) addRecord(key recordKey, content []byte) {
	var user [16]byte
	copy(user[:], key.user)
	switch {
	case len(content) > math.MaxUint16:
		w.after = append(w.after, recordHeader[uint64]{User: user, ID: key.id, Length: uint64(len(content))}, content)
		w.ExtendedRecords++
	case len(content) > 0:
		w.before = append(w.before, recordHeader[uint16]{User: user, ID: key.id, Length: uint16(len(content))}, content)
		w.Records++
	}
}

func (w *writer) completeHeader() {
	w.Signature, w.Major, w.Minor = [4]byte([]byte("LASF")), 1, 4
	w.System, w.Software = padded32("OTHER"), padded32("Voxcast")
	w.Size = uint16(binary.Size(w.header) + binary.Size(w.extension))
	w.PointsAt, w.PointBytes, w.Count = uint32(w.Size), uint16(w.plan.bytes), uint64(len(w.rows))
	for _, part := range w.before {
		w.PointsAt += uint32(binary.Size(part))
	}
	if w.ExtendedRecords > 0 {
		w.ExtendedRecordsAt = uint64(w.PointsAt) + w.Count*uint64(w.PointBytes)
	}
	if numbers := w.plan.find("return_number"); numbers == nil {
		w.ByReturn[0] = w.Count
	} else {
		for _, row := range w.rows {
			if number := numbers.data[row]; number > 0 {
				w.ByReturn[number-1]++
			}
		}
	}
	if w.PointFormat < firstModernFormat && w.Count <= math.MaxUint32 {
		w.LegacyCount = uint32(w.Count)
		for i := range w.LegacyByReturn {
			w.LegacyByReturn[i] = uint32(w.ByReturn[i])
		}
	}
}

// blankRecord is a point before its attributes. Without other word it is its pulse's only return, since 0 is not a valid one.
func (w *writer) blankRecord() []byte {
	record := make([]byte, w.plan.bytes)
	for _, field := range w.plan.attributes {
		if (field.Name == "return_number" || field.Name == "number_of_returns") && w.plan.find(field.Name) == nil {
			column := field.Columns[0]
			record[column.Offset] |= column.Mask & -column.Mask
		}
	}
	return record
}

func (w *writer) writePoints(out io.Writer) error {
	blank, size := w.blankRecord(), w.plan.bytes
	records := make([]byte, 0, writeBytes)
	for rows := range slices.Chunk(w.rows, writeBytes/size) {
		records = records[:0]
		for i, row := range rows {
			records = append(records, blank...)
			w.putPoint(records[i*size:], row)
		}
		for _, a := range w.plan.placed {
			width := a.rowBytes()
			for i, row := range rows {
				field := records[i*size+a.at:][:width]
				for j, value := range a.data[row*width:][:width] {
					field[j] |= value << a.shift
				}
			}
		}
		if _, err := out.Write(records); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) putPoint(record []byte, row int) {
	for axis, value := range w.cloud.Point(row) {
		binary.LittleEndian.PutUint32(record[4*axis:], uint32(int32(w.lattices[axis].step(value))))
	}
	for channel, column := range w.plan.colors {
		binary.LittleEndian.PutUint16(record[column.Offset:], quantize(w.cloud.Colors[3*row+channel], w.white))
	}
}

func writeAll(out io.Writer, values []any) error {
	for _, value := range values {
		if err := binary.Write(out, binary.LittleEndian, value); err != nil {
			return err
		}
	}
	return nil
}
