package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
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

func require3D(path string, cloud *geom.Cloud) error {
	if cloud.Dims() != 3 {
		return fmt.Errorf("%s: the points have shape %v; this command needs [N,3]", path, cloud.Points.Shape)
	}
	return nil
}

// joinPoints returns the clouds' points as one array: float64 if any of them is, so that no digit is lost.
func joinPoints(clouds []*geom.Cloud) geom.Array {
	if len(clouds) == 1 {
		return clouds[0].Points
	}
	for _, cloud := range clouds {
		if isFloat64(cloud.Points) {
			return joinAs[float64](clouds)
		}
	}
	return joinAs[float32](clouds)
}

func joinAs[T float32 | float64](clouds []*geom.Cloud) geom.Array {
	rows, dims := 0, clouds[0].Dims()
	for _, cloud := range clouds {
		rows += cloud.Len()
	}
	joined := make([]T, 0, rows*dims)
	for _, cloud := range clouds {
		switch values := cloud.Points.Data.(type) {
		case []T:
			joined = append(joined, values...)
		case []float32:
			for _, value := range values {
				joined = append(joined, T(value))
			}
		}
	}
	return geom.NewArray(joined, rows, dims)
}

// checkOutput refuses, before any work, an output that could not be written or that would replace an input.
// An empty path means no output.
func checkOutput(path string, kind any, inputs ...string) error {
	if path == "" {
		return nil
	}
	if existing, err := os.Stat(path); err == nil {
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
				return usagef("-o %s would overwrite the input %s; choose another name", path, input)
			}
		}
	}
	return format.CanWrite(path, kind)
}

// warnOfLosses names, and returns, what the output's format cannot hold of a cloud or mesh.
func (a *app) warnOfLosses(path string, value any) []string {
	lost := format.Losses(path, value)
	if len(lost) > 0 {
		a.warnf("%s cannot hold %s", path, strings.Join(lost, "; "))
	}
	return lost
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

// writeOutput writes value, unless there is no output or the job was interrupted.
func writeOutput(ctx context.Context, path string, value any) error {
	if path == "" || ctx.Err() != nil {
		return ctx.Err()
	}
	if turn, ok := ctx.Value(turnKey{}).(*turn); ok {
		turn.files = append(turn.files, path)
	}
	return format.Write(ctx, path, value)
}
