package numpy

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/klauspost/compress/zip"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// zipEpoch is the earliest date that an archive can hold. It stands in for the time, so that outputs repeat exactly.
var zipEpoch = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)

// WriteArray writes a .npy of version 1.
func WriteArray(w io.Writer, a geom.Array) error {
	if err := a.Validate(); err != nil {
		return err
	}
	if len(a.Shape) > maxAxes {
		return fmt.Errorf("an array has %d axes, past NumPy's limit of %d", len(a.Shape), maxAxes)
	}
	if _, err := w.Write(encodeHeader(record.ElementType(a.Data), a.Shape)); err != nil {
		return err
	}
	_, err := w.Write(record.Bytes(a.Data))
	return err
}

func encodeHeader(t record.Type, shape []int) []byte {
	const alignment = 64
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
	return append(binary.LittleEndian.AppendUint16(header, uint16(len(dictionary))), dictionary...)
}

// WriteArchive writes a .npz without compression, as numpy.savez does.
func WriteArchive(w io.Writer, arrays []geom.NamedArray) error {
	archive := zip.NewWriter(w)
	written := map[string]bool{}
	for _, a := range arrays {
		if a.Name == "" || written[a.Name] || strings.ContainsAny(a.Name, "/\\\x00") {
			return fmt.Errorf("an array is named %q; each needs a name of its own, without slashes", a.Name)
		}
		written[a.Name] = true
		member, err := archive.CreateHeader(&zip.FileHeader{Name: a.Name + ".npy", Method: zip.Store, Modified: zipEpoch})
		if err != nil {
			return err
		}
		if err := WriteArray(member, a.Array); err != nil {
			return inArray(a.Name, err)
		}
	}
	return archive.Close()
}
