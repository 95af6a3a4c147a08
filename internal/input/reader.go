// Package input is the one route from names, folders and globs to clouds, meshes and scenes.
package input

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/voxcast/voxcast/assets"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/host/progress"
)

// Demo stands for the demo where a command or the viewer takes a file.
const Demo = ":demo"

// These start the names of the stages whose progress a Reader reports.
const (
	Opening = "Opening "
	Reading = "Reading "
)

// Kind is a set of the things that an input may hold.
type Kind uint

// The kinds of input.
const (
	Cloud Kind = 1 << iota
	Mesh
	Grid
	Volume
)

// Entry is an input that has not been opened: a file, the demo, or data that is in no file.
type Entry struct {
	// Name is the file's path, or else words for the user.
	Name string
	// Value is nil for a file, and otherwise a geom.Source, a *geom.Mesh, a *geom.Voxels, a *geom.Volume or a *Buffered.
	Value any
}

// Files returns an entry for each path.
func Files(paths ...string) []Entry {
	entries := make([]Entry, len(paths))
	for i, path := range paths {
		entries[i].Name = path
	}
	return entries
}

// Want says what the caller makes of an input.
type Want struct {
	// Kinds are kept as they are. Any other mesh stands for its vertices, any other grid for its voxels' centres, and any
	// other volume for its surface, with a warning.
	Kinds Kind
	// Shown is for a scene's member. A volume is then meant as its surface, whose Viewpoint is its first camera.
	Shown bool
	// Bare allows the attributes to be left out, except for the one that says which points are withheld.
	Bare bool
	// AnyDims allows points that have more or fewer coordinates than three. Without it, or with ThreeAxes, further
	// columns are attributes.
	AnyDims, ThreeAxes bool
	// Later is the bytes that the caller will take for each point of a cloud that it has read whole.
	Later int
}

// Reader opens the inputs of one job, and keeps their files open until Close. It is not safe for concurrent use.
type Reader struct {
	// Columns, Alone and CRS are those of format.Options.
	CRS     string
	Columns int
	Alone   bool
	// Given has the names that stand for no file.
	Given Given
	// Warnings are the job's so far.
	Warnings []string
	// Unit is that of the first item that has stated one to NoteUnits.
	Unit crs.Unit

	warnedOfUnits bool
	opened        []*Item
	// frameWarnings guards Warnings while frames are read.
	frameWarnings *sync.Mutex
}

// Warnf adds a warning.
func (r *Reader) Warnf(format string, args ...any) { r.warn(fmt.Sprintf(format, args...)) }

// warn says each thing once, however often a file is opened.
func (r *Reader) warn(lines ...string) {
	for _, line := range lines {
		if !slices.Contains(r.Warnings, line) {
			r.Warnings = append(r.Warnings, line)
		}
	}
}

// Fork returns a reader that starts with these warnings, and has no item open.
func (r *Reader) Fork() *Reader {
	return &Reader{Columns: r.Columns, Alone: r.Alone, CRS: r.CRS, Given: r.Given, Warnings: slices.Clone(r.Warnings), warnedOfUnits: r.warnedOfUnits}
}

// Close closes every item that the reader has opened.
func (r *Reader) Close() (err error) {
	for _, item := range r.opened {
		err = errors.Join(err, item.Close())
	}
	r.opened = nil
	return err
}

// Open reads a mesh or a grid. Of a cloud it reads only the header.
func (r *Reader) Open(ctx context.Context, entry Entry, want Want) (*Item, error) {
	item := &Item{names: []string{entry.Name}}
	r.opened = append(r.opened, item)
	found, err := r.fill(ctx, item, entry, want)
	if err != nil {
		return nil, err
	}
	if item.Schema == nil {
		if item.Schema, err = schemaOf(ctx, item.Points); err != nil {
			return nil, err
		}
	}
	switch {
	case found == Mesh && want.Kinds&Mesh == 0:
		r.Warnf("%s is a mesh; only its vertices are used", entry.Name)
		item.Mesh = nil
	case found == Volume && want.Kinds&(Volume|Mesh) == 0:
		r.Warnf("%s is a fused volume; the vertices of its surface are used", entry.Name)
	case found == Volume && want.Kinds&Volume == 0 && !want.Shown:
		r.Warnf("%s is a fused volume; its surface is used", entry.Name)
	case found == Grid && want.Kinds&Grid == 0:
		r.Warnf("%s is a voxel grid; its voxels' centres are used", entry.Name)
		item.Voxels = nil
	}
	if dims := item.Schema.Dims(); dims != 3 && !want.AnyDims {
		count, _ := item.Count(ctx) // Only a file or an array has such points, and so they are counted already.
		return nil, fmt.Errorf("%s: the points have shape [%d %d]; this command needs [N,3]", entry.Name, count, dims)
	}
	return item, nil
}

// fill gives an item its data. A mesh without faces counts as a cloud, since its vertices are all there is to it.
func (r *Reader) fill(ctx context.Context, item *Item, entry Entry, want Want) (found Kind, err error) {
	if entry.Value == nil {
		entry.Value = r.Given.Values[entry.Name]
	}
	if entry.Value == nil && entry.Name == Demo {
		if entry.Value, err = demo(ctx, r.CRS); err != nil {
			return 0, err
		}
	}
	found = Cloud
	switch value := entry.Value.(type) {
	case nil:
		name := filepath.Base(entry.Name)
		stage := Opening + name
		if item.file, err = format.Open(ctx, entry.Name, r.options(ctx, &stage, want)); errors.Is(err, format.ErrVolume) {
			volume, err := r.readVolume(ctx, item, entry.Name)
			if err != nil {
				return 0, err
			}
			return Volume, item.fillVolume(ctx, volume, want)
		} else if err != nil {
			return 0, err
		}
		stage = Reading + name
		found, err = item.readFile(ctx, want.Kinds)
		if err == nil && r.Given.HasArrays(entry.Name) && found != Grid && item.Mesh == nil {
			item.Points, err = item.file.Cloud(ctx)
		}
		r.warn(item.file.Warnings()...)
		return found, err
	case *geom.Voxels:
		if err := checkCenters(value); err != nil {
			return 0, err
		}
		if item.Voxels, found = value, Grid; want.Kinds&Grid == 0 {
			item.Points = Centers(value)
		} else {
			item.Points = value.Centers()
		}
	case *geom.Volume:
		return Volume, item.fillVolume(ctx, value, want)
	case *geom.Mesh:
		if item.Points = &value.Vertices; want.Kinds&Mesh != 0 {
			item.Mesh = value
		}
		if value.Len() > 0 {
			found = Mesh
		}
	case *Buffered:
		return Cloud, r.openBuffered(ctx, item, value, want)
	case geom.Source:
		item.Points = value
	default:
		return 0, fmt.Errorf("%s is not a cloud, mesh or voxel grid", entry.Name)
	}
	return found, nil
}

func (r *Reader) options(ctx context.Context, stage *string, want Want) format.Options {
	return format.Options{
		SkipAttributes: want.Bare, KeepWithheld: true, ThreeAxes: want.ThreeAxes || !want.AnyDims, Columns: r.Columns, Alone: r.Alone, CRS: r.CRS, InMemory: r.Given.InMemory,
		Progress: func(done, total int64) { progress.Report(ctx, *stage, done, total) },
	}
}

func demo(ctx context.Context, system string) (*geom.Cloud, error) {
	dev, err := engine.Open(ctx, engine.Options{Device: "cpu"})
	if err != nil {
		return nil, err
	}
	cloud, err := assets.Demo(ctx, dev)
	if err == nil && system != "" {
		cloud.Georeference, _, err = crs.Assign(cloud.Georeference, system)
	}
	return cloud, errors.Join(err, dev.Close())
}

// Join is Open for one entry. Several must be files, whose points become one cloud.
func (r *Reader) Join(ctx context.Context, entries []Entry, want Want) (item *Item, err error) {
	if len(entries) == 1 {
		return r.Open(ctx, entries[0], want)
	}
	item = new(Item)
	for _, entry := range entries {
		if entry.Value != nil || entry.Name == Demo || r.Given.Values[entry.Name] != nil {
			return nil, fmt.Errorf("%s cannot be joined with files; write it to one first", entry.Name)
		}
		item.names = append(item.names, entry.Name)
	}
	files := english.Plural(len(entries), "file", "")
	stage := Opening + files
	if item.tiles, err = format.OpenTiles(ctx, item.names, r.options(ctx, &stage, want)); err != nil {
		return nil, err
	}
	stage = Reading + files
	r.opened = append(r.opened, item)
	r.warn(item.tiles.Warnings()...)
	item.Points = item.tiles
	item.Schema, err = schemaOf(ctx, item.Points)
	return item, err
}

// Cloud reads all of an entry's points into the host's memory, and closes its file.
func (r *Reader) Cloud(ctx context.Context, entry Entry, want Want) (*Item, *geom.Cloud, error) {
	item, err := r.Open(ctx, entry, want)
	if err != nil {
		return nil, nil, err
	}
	cloud, err := item.Collect(ctx, want.Later)
	item.Points = cloud
	return item, cloud, errors.Join(err, item.Close())
}

// Grid reads a saved grid, and refuses anything else.
func (r *Reader) Grid(ctx context.Context, entry Entry) (*geom.Voxels, error) {
	item, err := r.Open(ctx, entry, Want{Kinds: Cloud | Mesh | Grid | Volume, AnyDims: true})
	switch {
	case err != nil:
		return nil, err
	case item.Voxels != nil:
		return item.Voxels, nil
	case item.file != nil:
		return item.file.Voxels(ctx) // It says what the file is instead.
	}
	return nil, fmt.Errorf("%s is not a voxel grid; make one from it with `voxcast grid`", entry.Name)
}
