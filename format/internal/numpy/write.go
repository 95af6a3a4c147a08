package numpy

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// WriteArray writes a .npy of version 1.
func WriteArray(f *output.File, a geom.Array) error {
	if err := a.Validate(); err != nil {
		return err
	}
	header, err := encodeHeader(record.ElementType(a.Data), a.Shape)
	if err == nil {
		err = f.Append(header)
	}
	if err != nil {
		return err
	}
	return f.Append(record.Bytes(a.Data))
}

// PlanPoints plans a .npy of a cloud's coordinates.
func PlanPoints(in output.Input) (*output.Plan, error) {
	points := in.Schema.Points
	return &output.Plan{
		Layout: record.Plain(&geom.Cloud{Points: points}),
		Lost:   output.LostBesideCoordinates(in.Schema),
		Head: func(rows int) []byte {
			header, _ := encodeHeader(record.ElementType(points.Data), []int{rows, in.Schema.Dims()}) // Two axes always take 128 bytes.
			return header
		},
	}, nil
}

func encodeHeader(t record.Type, shape []int) ([]byte, error) {
	const alignment = 64
	if len(shape) > maxAxes {
		return nil, fmt.Errorf("an array has %d axes, past NumPy's limit of %d", len(shape), maxAxes)
	}
	order, lengths := '<', strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	if t.Size() == 1 {
		order = '|'
	}
	if len(shape) == 1 {
		lengths += ","
	}
	dictionary := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }", order, t.Kind(), t.Size(), lengths)
	header := []byte(magic + "\x01\x00")
	dictionary += strings.Repeat(" ", alignment-1-(len(header)+2+len(dictionary))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16(header, uint16(len(dictionary))), dictionary...), nil
}
