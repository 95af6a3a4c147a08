package format_test

import (
	"archive/zip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/geom"
)

func fieldArchive(name, values string) string {
	return npz(zip.Store, name, values, "origin", npy("<f8", "3,", pack(1.0, 2.0, 3.0)), "spacing", npy("<f4", "3,", pack([]float32{0.5, 1, 2})))
}

var secondOfEight = npy("<f4", "2, 2, 2", pack([8]float32{1: 1}))

func readField(t *testing.T, content string) (*geom.Field, error) {
	path := filepath.Join(t.TempDir(), "field.npz")
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return format.ReadField(t.Context(), path)
}

func TestFieldsAsNumPySavesThem(t *testing.T) {
	for _, c := range []struct {
		content string
		kind    geom.FieldKind
	}{
		{fieldArchive("signed_distance", secondOfEight), geom.SignedField},
		{fieldArchive("distance", fortran(npy("<f8", "2, 2, 2", pack([8]float64{4: 1})))), geom.UnsignedField},
		{fieldArchive("occupancy", npy("|b1", "2, 2, 2", pack([8]uint8{1: 1}))), geom.OccupancyField},
	} {
		field, err := readField(t, c.content)
		check(t, err)
		want := &geom.Field{Origin: geom.Vec3{1, 2, 3}, Spacing: geom.Vec3{0.5, 1, 2}, Counts: [3]int{2, 2, 2}, Values: []float32{1: 1, 7: 0}, Kind: c.kind}
		if !reflect.DeepEqual(field, want) {
			t.Errorf("got %+v, want %+v", field, want)
		}
	}
}

func TestFieldRefusals(t *testing.T) {
	for words, content := range map[string]string{
		"a field's is [nx,ny,nz]": fieldArchive("distance", twoPoints),
		"at least 2":              fieldArchive("distance", npy("<f4", "1, 2, 1", pack([2]float32{}))),
		"no origin":               npz(zip.Store, "distance", secondOfEight, "spacing", twoPoints),
		"the spacing above 0":     npz(zip.Store, "distance", secondOfEight, "origin", threeZeros, "spacing", threeZeros),
	} {
		if _, err := readField(t, content); err == nil || !strings.Contains(err.Error(), words) || errors.Is(err, format.ErrUnknownFormat) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	for _, content := range []string{twoPoints, meshArchive(), fieldArchive("points", twoPoints)} {
		if _, err := readField(t, content); !errors.Is(err, format.ErrUnknownFormat) {
			t.Errorf("got %v, want ErrUnknownFormat", err)
		}
	}
}

var threeZeros = npy("<f4", "3,", pack([3]float32{}))

func FuzzField(f *testing.F) {
	fuzz(f, func(_ *testing.T, content *io.SectionReader) error {
		archive, err := numpy.NewArchive(content)
		if err != nil {
			return err
		}
		_, err = archive.Field()
		return err
	}, fieldArchive("signed_distance", secondOfEight))
}
