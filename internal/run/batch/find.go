// Package batch runs one job over many files: it finds them, names their outputs, remembers what is done, and shares
// the work among devices. It knows nothing of the commands.
package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// Item is one input.
type Item struct {
	// Input is the path as the user gave it, and Output the one that its result is written to.
	Input, Output string
	// Size is that of the input and its companions, in bytes.
	Size int64
	// Fault says why there is nothing to read, and then Output is empty.
	Fault error

	// place is the absolute path, with the links among its folders resolved; target has its own resolved too.
	place, target string
	companions    []string
	stamp         string
	// earlier holds what the folder remembers of this input, and finished the record that is still true, if any.
	earlier  []record
	finished *record
}

const globCharacters = "*?[{"

// paperwork matches the text files that data sets keep beside their clouds.
var paperwork = regexp.MustCompile(`(?i)^((readme|licen[cs]e|calib|timestamps).*|notes|poses|times)\.txt$`)

// finder gathers inputs, each once however many arguments lead to it.
type finder struct {
	items   map[string]*Item
	folders map[string]string // from a path to its place
	walked  map[string]bool
	matches int
}

// Find returns the inputs that files, folders and globs lead to,
// in the order of their places, without the companions of others.
func Find(arguments []string) []*Item {
	f := finder{items: map[string]*Item{}, folders: map[string]string{}, walked: map[string]bool{}}
	for _, argument := range arguments {
		before := f.matches
		if err := f.addArgument(argument); err != nil {
			f.add(argument).Fault = err
		} else if f.matches == before {
			f.add(argument).Fault = fmt.Errorf("%s: no cloud or mesh is there; check the path, or name files with other extensions one by one", argument)
		}
	}
	items := slices.SortedFunc(maps.Values(f.items), func(a, b *Item) int { return strings.Compare(a.place, b.place) })
	parallel.Do(len(items), func(i int) { items[i].examine() })
	companions := map[string]bool{}
	for _, item := range items {
		for _, path := range item.companions {
			if place := f.placeOf(path); place != item.place {
				companions[place] = true
			}
		}
	}
	return slices.DeleteFunc(items, func(item *Item) bool { return companions[item.place] })
}

func (f *finder) addArgument(argument string) error {
	info, err := os.Stat(argument)
	switch {
	case err == nil && info.IsDir():
		f.walk(argument)
	case err != nil && strings.ContainsAny(argument, globCharacters):
		return f.glob(argument)
	default:
		f.add(argument)
	}
	return nil
}

func (f *finder) glob(pattern string) error {
	options := []doublestar.GlobOption{doublestar.WithNoHidden()}
	if strings.Contains(pattern, "**") { // Links could lead it in circles.
		options = append(options, doublestar.WithNoFollow())
	}
	paths, err := doublestar.FilepathGlob(pattern, options...)
	if err != nil {
		return fmt.Errorf("%s: there is no such file, and as a glob it is not sound; check its brackets", pattern)
	}
	extension := filepath.Ext(pattern)
	namesFormat := extension != "" && !strings.ContainsAny(extension, globCharacters)
	for _, path := range paths {
		if isFolder(path) {
			f.walk(path)
		} else if namesFormat || isInput(path) {
			f.add(path)
		}
	}
	return nil
}

func (f *finder) walk(folder string) {
	place := f.placeOfFolder(folder)
	if f.walked[place] {
		f.matches++
		return
	}
	f.walked[place] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		f.add(folder).Fault = inFile(folder, err)
	}
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && isFolder(path):
			f.walk(path)
		case isInput(path):
			f.add(path)
		}
	}
}

func (f *finder) add(path string) *Item {
	f.matches++
	place := f.placeOf(path)
	if f.items[place] == nil {
		f.items[place] = &Item{Input: path, place: place, target: place}
	}
	return f.items[place]
}

func (f *finder) placeOf(path string) string {
	folder, name := filepath.Split(path)
	return filepath.Join(f.placeOfFolder(folder), name)
}

func (f *finder) placeOfFolder(folder string) string {
	if f.folders[folder] == "" {
		f.folders[folder] = resolve(folder)
	}
	return f.folders[folder]
}

// resolve returns an absolute path, without links as far as they can be followed.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isInput(path string) bool {
	return format.HasKnownExtension(path) && !paperwork.MatchString(filepath.Base(path))
}

// examine takes the input's stamp. That comes before any reading, so a change in between shows at the next run.
func (item *Item) examine() {
	if item.Fault != nil {
		return
	}
	info, err := os.Lstat(item.Input)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		item.target = resolve(item.Input)
		info, err = os.Stat(item.Input)
	}
	if err != nil {
		item.Fault = inFile(item.Input, err)
		return
	}
	item.Size, item.stamp, item.companions = info.Size(), inputStamp(info), format.Companions(item.Input)
	for _, path := range item.companions {
		if info, err := os.Stat(path); err == nil {
			item.Size, item.stamp = item.Size+info.Size(), item.stamp+" "+inputStamp(info)
		}
	}
}

// inFile names the file in a system error, once.
func inFile(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
	}
	return fmt.Errorf("%s: %w", path, err)
}
