package format_test

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func errorOf[T any](_ T, err error) error { return err }

func TestEachErrorIsOfOneKind(t *testing.T) {
	version := func(number int32, others ...geom.NamedArray) error {
		return errorOf(load(t, save(t, written(t, "grid.npz", append(others, named("format_version", []int32{number}))))))
	}
	index, words := named("grid_index", []int32{1, 2, 3}, 1, 3), save(t, "Dear reader")
	faults := map[error][]error{
		format.ErrUnknownFormat: {
			errorOf(load(t, words)), errorOf(load(t, save(t, "\x1f\x8b\x08"))),
			errorOf(format.ReadArray(t.Context(), words)), errorOf(format.ReadImage(t.Context(), words)),
			errorOf(format.OpenTiles(t.Context(), []string{words}, format.Options{})),
			format.Write(t.Context(), words+".png", geom.NewCloud([]float32{})), format.CanWrite(words+".ply", 3),
		},
		format.ErrVersion: {version(2, index), version(2, named("bricks", []uint8{1}, 1))},
		fs.ErrNotExist:    {errorOf(load(t, words+".ply")), errorOf(format.ReadPoses(words + ".txt"))},
		nil:               {version(0, index), version(1), errorOf(load(t, save(t, "ply\nformat ascii 1.0\n")))},
	}
	for want, list := range faults {
		for _, err := range list {
			for kind := range faults {
				if err == nil || (kind != nil && errors.Is(err, kind) != errors.Is(want, kind)) {
					t.Errorf("%v: want the kind %v alone, and tried %v", err, want, kind)
				}
			}
		}
	}
}

func TestCloseMayBeRepeatedAndEndsReading(t *testing.T) {
	point, none := saveAs(t, "point.xyz", "1 2 3\n"), save(t, written(t, "none.npy", geom.NewCloud([]float32{})))
	for _, paths := range [][]string{{point}, {none}, {point, point}, {none, none}} {
		file := open(t, paths[0])
		tiles, err := format.OpenTiles(t.Context(), paths, format.Options{})
		check(t, errors.Join(err, file.Close(), file.Close(), tiles.Close(), tiles.Close()))
		for _, err := range []error{errorOf(file.Mesh(t.Context())), errorOf(geom.Collect(t.Context(), tiles)), errorOf(tiles.Bounds(t.Context()))} {
			if !errors.Is(err, fs.ErrClosed) {
				t.Errorf("%v after Close: %v", paths, err)
			}
		}
	}
	check(t, errors.Join((*format.File)(nil).Close(), (*format.Tiles)(nil).Close()))
}
