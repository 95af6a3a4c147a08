package format_test

import (
	"io"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/format/internal/matrix"
	"github.com/voxcast/voxcast/geom"
)

const (
	affineText = "0 -2 0 500000.5\n2 0 0 6\n0 0 2 -7\n"
	affineJSON = `{"fitness": 1, "transformation": [[0,-2,0,500000.5],[2,0,0,6],[0,0,2,-7],[0,0,0,1]]}`
)

func TestReadAffine(t *testing.T) {
	for _, content := range []string{
		affineText, "# to the map\r\n" + affineText + "0 0 0 1", "\ufeff\n" + affineJSON, "0,-2,0,500000.5,2,0,0,6,0,0,2,-7,0,0,0,1",
		"0;-2;0;500000,5\n2;0;0;6\n0;0;2;-7\n0;0;0;1\n",
	} {
		got, err := format.ReadAffine(save(t, content))
		check(t, err)
		equal(t, got, geom.Affine{Linear: geom.Mat3{{0, -2, 0}, {2, 0, 0}, {0, 0, 2}}, Translation: geom.Vec3{500000.5, 6, -7}})
	}
	for content, cause := range map[string]string{
		affineText + "5 6 7 1": "not affine", "1 0 0\n0 1 0\n0 0 1": "row 1 has 3 numbers", affineText + affineText: "rows is 6",
		"1 2 3 0\n2 4 6 0\n0 0 1 0": "singular", "1 0 0 0\n0 1 0 inf\n0 0 1 0": "finite",
		`{"matrix": []}`: "there is no matrix", `{"transformation": [[1,null]]}`: "null", `{"transformation": [1]}`: "unexpected number",
	} {
		path := save(t, content)
		_, err := format.ReadAffine(path)
		wantError(t, err, path, cause)
	}
}

func FuzzAffine(f *testing.F) {
	fuzz(f, func(t *testing.T, content *io.SectionReader) error {
		affine, err := matrix.Read(content)
		if err == nil {
			check(t, affine.Validate())
		}
		return err
	}, affineText, affineJSON)
}
