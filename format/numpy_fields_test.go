package format_test

import (
	"archive/zip"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
)

func structured(fields, shape, data string) string {
	const stand = "?"
	return strings.Replace(npy(strings.Repeat(stand, len(fields)), shape, data), "'"+strings.Repeat(stand, len(fields))+"'", "["+fields+"]", 1)
}

var (
	scalarFields = structured(`('id', '>u2'), ('', '|V2'), ('X', '<f4'), ('y', '<f4'), ('z', '<f4'), ('rgb', '<f4'), ('ok', '|b1'), ('t', '<M8[ns]')`, "1, 2",
		packIn(binary.BigEndian, uint16(300))+pack(uint16(0), []float32{1, 2, 3}, uint32(0xff3300), true, int64(1<<60+1))+
			packIn(binary.BigEndian, uint16(7))+pack(uint16(0), []float32{4, 5, 6}, uint32(0xff), false, int64(2)))
	vectorFields = structured(`('name', '<U2'), ('position', '<f8', (3,)), ('color', '|u1', (3,)), ("it's", '<i2', (1, 2))`, "1,",
		pack([]uint32{'a', 'b'}, []float64{1, 2, 3}, []uint8{255, 51, 0}, []int16{-1, 9}))
)

func TestNumPyNamedFieldsAreFoundAsAHeadersAre(t *testing.T) {
	for _, content := range []string{scalarFields, npz(zip.Deflate, "points", scalarFields), npz(zip.Store, "arr_0", scalarFields)} {
		cloud := wantWarning(t, save(t, content), "").Vertices
		equal(t, cloud.Points.Data, any([]float32{1, 2, 3, 4, 5, 6}))
		equal(t, cloud.Colors, []float32{1, 0.2, 0, 0, 0, 1})
		equal(t, attribute(t, cloud, "id"), any([]uint16{300, 7}))
		equal(t, attribute(t, cloud, "ok"), any([]bool{true, false}))
		equal(t, attribute(t, cloud, "t"), any([]int64{1<<60 + 1, 2}))
	}
	cloud := wantWarning(t, save(t, vectorFields), `left out: "name"`).Vertices
	equal(t, cloud.Points.Data, any([]float64{1, 2, 3}))
	equal(t, cloud.Colors, []float32{1, 0.2, 0})
	equal(t, cloud.Attributes[0], named("it's", []int16{-1, 9}, 1, 1, 2))
}

func TestNumPyNamedFieldsThatAreNoCloud(t *testing.T) {
	wantRefusals(t, map[string]string{
		`need x, y and z, but have only "a b"`: structured(`('a', '|u1'), ('b', '|u1')`, "1,", "ab"),
		"objects":                              structured(`('x', '|O')`, "1,", "abcdefgh"),
		"nested":                               structured(`('p', [('x', '|u1')])`, "1,", "a"),
		"more than the limit":                  structured(`('x', '<f8', (4000000000, 4000000000))`, "1,", "a"),
		"cut short":                            scalarFields[:len(scalarFields)-1],
	})
	path := save(t, scalarFields)
	_, err := format.ReadArray(t.Context(), path)
	wantError(t, err, path, "named fields")
}

func FuzzNamedFields(f *testing.F) { fuzz(f, readSoundMesh, scalarFields, vectorFields) }
