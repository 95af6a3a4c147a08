package cli

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/run/batch"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// pointInput is the files that downsample or grid takes as one cloud.
type pointInput struct {
	paths []string
	// source is nil until the files are opened, and then a cloud or a stream.
	source interface {
		geom.Source
		Len() int
	}
	// anchored says that the cells are known without a pass for the bounds.
	anchored bool
	tiles    *format.Tiles
	bar      progressBar
}

// findTiles turns folders and globs into their files, and lists each file once. A batch has found its input already.
func (a *app) findTiles(arguments []string) (paths []string, err error) {
	if a.turn != nil || slices.Equal(arguments, []string{layer.DemoName}) {
		return arguments, nil
	}
	listed := map[string]bool{}
	for _, argument := range arguments {
		for _, item := range batch.Find([]string{argument}) {
			place, err := filepath.Abs(item.Input)
			if err = cmp.Or(item.Fault, err); err != nil {
				return nil, err
			}
			if !listed[place] {
				listed[place], paths = true, append(paths, item.Input)
			}
		}
	}
	return paths, nil
}

func (a *app) newPointInput(paths []string, anchored bool) *pointInput {
	return &pointInput{paths: paths, anchored: anchored, bar: progressBar{out: a.stderr}}
}

func (p *pointInput) isOneSmallFile() bool {
	const smallBytes = 64 << 20
	return len(p.paths) == 1 && unpackedBytes(p.paths) <= smallBytes
}

func (p *pointInput) name() string {
	if len(p.paths) == 1 {
		return p.paths[0]
	}
	return fmt.Sprintf("%s and %s", p.paths[0], counted(len(p.paths)-1, "other tile"))
}

func (p *pointInput) close() error {
	if p.bar.clear(); p.tiles == nil {
		return nil
	}
	return p.tiles.Close()
}

// openTiles reads few points at once, while the device opens, and leaves many to be streamed.
func (a *app) openTiles(ctx context.Context, p *pointInput, options format.Options) (err error) {
	defer p.bar.clear()
	if options.Columns = a.columns; a.terminal {
		options.Progress = p.bar.show
	}
	p.bar.label = "Opening " + counted(len(p.paths), "file")
	if p.tiles, err = format.OpenTiles(ctx, p.paths, options); err != nil {
		return err
	}
	a.warnings = append(a.warnings, p.tiles.Warnings()...)
	p.bar.label = "Reading " + counted(len(p.paths), "file")
	cloud, err := (&outofcore.Plan{Source: p.tiles}).ReadIfSmall(ctx)
	if p.source = cloud; cloud == nil && err == nil {
		p.source = stream{p}
		collectGarbageSooner()
	}
	if err == nil {
		a.warnOfDegrees(ctx, p.paths[0], p.source)
	}
	return err
}

// collectGarbageSooner keeps the heap from growing to twice the table of voxels. That holds no pointers, so a
// collection costs little.
func collectGarbageSooner() {
	const garbagePercent = 20
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
	}
}

// stream is tiles that name each pass in the progress bar, and mark their own errors.
type stream struct{ *pointInput }

func (s stream) Len() int { return s.tiles.Len() }

func (s stream) Bounds(ctx context.Context) (geom.Box, error) {
	defer s.bar.clear()
	s.bar.label = "Pass 1 of 2: finding the bounds"
	box, err := s.tiles.Bounds(ctx)
	if err != nil {
		return box, fileError{err}
	}
	return box, nil
}

func (s stream) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		defer s.bar.clear()
		if s.bar.label = "Pass 2 of 2: filling voxels"; s.anchored {
			s.bar.label = "Filling voxels"
		}
		withFileErrors(s.tiles.Pieces(ctx))(yield)
	}
}
