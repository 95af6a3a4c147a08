package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// withFile lends read an open cloud or mesh, and shows its progress meanwhile.
func (a *app) withFile(ctx context.Context, path string, options format.Options, read func(*format.File) error) error {
	options.Columns = a.columns
	if a.terminal {
		bar := &progressBar{out: a.stderr, label: "Reading " + oneLine(filepath.Base(path))}
		defer bar.clear()
		options.Progress = bar.show
	}
	file, err := format.Open(ctx, path, options)
	if err != nil {
		return err
	}
	return errors.Join(read(file), file.Close())
}

// readClouds reads each file's points and colours. A mesh gives its vertices.
func (a *app) readClouds(ctx context.Context, paths []string) ([]*geom.Cloud, error) {
	return a.readCloudsWith(ctx, paths, format.Options{SkipAttributes: true})
}

func (a *app) readCloudsWith(ctx context.Context, paths []string, options format.Options) ([]*geom.Cloud, error) {
	clouds := make([]*geom.Cloud, len(paths))
	for i, path := range paths {
		err := a.withInput(ctx, path, options, func(file *format.File) (err error) {
			a.warnOfGrid(path, file)
			clouds[i], err = a.pointsOf(ctx, path, file)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return clouds, nil
}

// warnOfGrid is for a command that reads every file as points.
func (a *app) warnOfGrid(path string, file *format.File) {
	if file.IsGrid() {
		a.warnf("%s is a voxel grid; its voxels' centres are used", path)
	}
}

// pointsOf reads a cloud, or a mesh's vertices with a warning.
func (a *app) pointsOf(ctx context.Context, path string, file *format.File) (*geom.Cloud, error) {
	if file.HasFaces() {
		a.warnf("%s is a mesh; only its vertices are used", path)
	}
	return file.Cloud(ctx)
}

// read3D is readClouds for the commands that work in space.
func (a *app) read3D(ctx context.Context, paths []string) ([]*geom.Cloud, error) {
	clouds, err := a.readClouds(ctx, paths)
	for i, cloud := range clouds {
		if err := require3D(paths[i], cloud); err != nil {
			return nil, err
		}
	}
	return clouds, err
}

// cloudFile is a 3D cloud whose file is open only during a pass, since a drive has thousands of frames.
type cloudFile struct {
	app     *app
	path    string
	options format.Options
}

func (f cloudFile) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		wanted := true
		err := f.app.withInput(ctx, f.path, f.options, func(file *format.File) error {
			for piece, err := range file.Pieces(ctx) {
				if err == nil {
					err = require3D(f.path, piece)
				}
				if err != nil {
					return err
				}
				if wanted = yield(piece, nil); !wanted {
					break
				}
			}
			return nil
		})
		if err != nil && wanted {
			yield(nil, err)
		}
	}
}

// fileError names its file.
type fileError struct{ error }

func (e fileError) Unwrap() error { return e.error }

// withFileErrors marks the faults of reading, which the work that takes the pieces returns among its own.
func withFileErrors(pieces iter.Seq2[*geom.Cloud, error]) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for piece, err := range pieces {
			if err != nil {
				err = fileError{err}
			}
			if !yield(piece, err) {
				return
			}
		}
	}
}

// blame names an input in an error that names no file yet.
func blame(input string, err error) error {
	if errors.As(err, new(fileError)) {
		return err
	}
	return fmt.Errorf("%s: %w", input, err)
}

func require3D(path string, cloud *geom.Cloud) error {
	if cloud.Dims() != 3 {
		return fmt.Errorf("%s: the points have shape %v; this command needs [N,3]", path, cloud.Points.Shape)
	}
	return nil
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}
