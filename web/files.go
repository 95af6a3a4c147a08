package web

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/viewer/pointindex"
	"github.com/voxcast/voxcast/internal/viewer/script"
)

// sourcesOf returns a source for each file, and one for the tiles of each folder or glob.
func (s *scene) sourcesOf(ctx context.Context, arguments []string) (sources []source, err error) {
	if len(arguments) > s.limits.Layers { // A shell has expanded a glob.
		paths, _, err := input.Expand(arguments, input.Wanted{})
		if err != nil {
			return nil, err
		}
		return s.sourcesAmong(ctx, filepath.Dir(paths[0]), paths, false)
	}
	for _, argument := range arguments {
		if argument == input.Demo {
			sources = append(sources, source{name: "Demo", origin: &script.Origin{Arguments: []string{argument}}, open: openDemo, placeholder: len(arguments) == 1})
			continue
		}
		paths, _, err := input.Expand([]string{argument}, input.Wanted{})
		if err != nil {
			return nil, err
		}
		found, err := s.sourcesAmong(ctx, argument, paths, true)
		if err != nil {
			return nil, err
		}
		sources = append(sources, found...)
	}
	return sources, nil
}

// sourcesAmong makes one source, named after the argument, of the tiles among some files. IsExact says that the argument stands for just those files.
func (s *scene) sourcesAmong(ctx context.Context, argument string, paths []string, isExact bool) (sources []source, err error) {
	reader := input.Reader{Columns: s.options.Columns, CRS: s.options.CRS}
	tiles, joined := tilesAmong(ctx, paths), source{origin: new(script.Origin)}
	for _, path := range paths {
		place, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		file := source{name: filepath.Base(path), origin: &script.Origin{Arguments: []string{place}}, path: path, open: fileOpener(path, reader)}
		if tiles[path] {
			joined.tiles, joined.origin.Arguments = append(joined.tiles, file), append(joined.origin.Arguments, place)
		} else {
			sources = append(sources, file)
		}
	}
	if joined.tiles == nil {
		return sources, nil
	}
	if joined.path, err = filepath.Abs(argument); err != nil {
		return nil, err
	}
	if isExact && sources == nil {
		joined.origin.Arguments = []string{joined.path}
	}
	joined.name, joined.open = filepath.Base(joined.path), tilesOpener(joined.tiles, reader, s.checkRoom(len(paths)) == nil)
	return append([]source{joined}, sources...), nil
}

// tilesAmong returns the clouds of the format that most of them have, unless that is only one.
func tilesAmong(ctx context.Context, paths []string) (tiles map[string]bool) {
	byFormat := map[string]map[string]bool{}
	for _, path := range paths {
		extension := strings.Replace(strings.ToLower(filepath.Ext(path)), ".laz", ".las", 1)
		if len(paths) == 1 || path == input.Demo || slices.Contains([]string{".obj", ".stl", ".off", ".gltf", ".glb", ".binvox"}, extension) ||
			slices.Contains([]string{".ply", ".npz"}, extension) && !isCloud(ctx, path) {
			continue
		}
		if byFormat[extension] == nil {
			byFormat[extension] = map[string]bool{}
		}
		if byFormat[extension][path] = true; len(byFormat[extension]) > max(1, len(tiles)) {
			tiles = byFormat[extension]
		}
	}
	return tiles
}

func isCloud(ctx context.Context, path string) bool {
	file, err := format.Open(ctx, path, format.Options{SkipAttributes: true})
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // It was only read.
	return !file.HasFaces() && !file.IsGrid()
}

// errNoTiles means that files do not make one cloud, as when their coordinate systems differ.
var errNoTiles = errors.New("the files cannot be one layer")

// tilesOpener also refuses files that seem to be no survey, if mayPart says that each could be a layer.
func tilesOpener(tiles []source, reader input.Reader, mayPart bool) opener {
	return func(ctx context.Context, _ *engine.Device, _ func(float64)) (data fetched, _ error) {
		var paths []string
		for _, tile := range tiles {
			paths = append(paths, tile.path)
		}
		reader := reader.Fork()
		for _, path := range paths {
			if item, err := reader.Open(ctx, input.Entry{Name: path}, input.Want{Bare: true}); err == nil {
				reader.Warnings = nil // The index has those of all tiles.
				reader.NoteUnits(ctx, item)
				data.facts = facts{item.Units(ctx), reader.Warnings}
				break
			}
		}
		data.openIndex = func(ctx context.Context, options pointindex.Options) (*pointindex.Index, error) {
			index, err := pointindex.OpenFiles(ctx, paths, format.Options{KeepWithheld: true, ThreeAxes: true, Columns: reader.Columns, CRS: reader.CRS}, options)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", errNoTiles, err)
			}
			if mayPart && areUnrelated(index) {
				index.Close()
				return nil, fmt.Errorf("%w: they lie far apart or differ in their attributes; name them one by one", errNoTiles)
			}
			return index, nil
		}
		return data, reader.Close()
	}
}

// leaveOutBrokenTiles has commands name only the tiles that the layer has, since they stop at one that cannot be opened.
func (s *source) leaveOutBrokenTiles() {
	reader := record.ReaderOf(s.index.Source())
	if reader == nil || reader.Stored == nil || len(reader.Stored.Files) >= len(s.tiles) {
		return
	}
	isSound := map[string]bool{}
	for _, file := range reader.Stored.Files {
		isSound[file.Path] = true
	}
	s.origin.Arguments = nil
	for _, tile := range s.tiles {
		if isSound[tile.path] {
			s.origin.Arguments = append(s.origin.Arguments, tile.origin.Arguments...)
		}
	}
}

// areUnrelated goes by the bounds that the files state or, if they state none, by whether they are alike.
func areUnrelated(index *pointindex.Index) bool {
	const mostSpread = 10
	reader := record.ReaderOf(index.Source())
	if reader == nil || reader.Stored == nil {
		return false
	}
	all, lengths := geom.EmptyBox(), 0.0
	for _, file := range reader.Stored.Files {
		if file.Box == record.Everywhere {
			return len(index.Warnings()) > 0
		} else if !file.Box.IsEmpty() {
			all, lengths = all.Union(file.Box), lengths+file.Box.Size().Length()
		}
	}
	return lengths > 0 && all.Size().Length() > mostSpread*lengths
}
