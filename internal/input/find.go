package input

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize/english"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// Found is a file that an argument leads to.
type Found struct {
	// Path is as the user gave it. Place is absolute, with the links among its folders resolved.
	Path, Place string
	// Companions are the files that are read along with it.
	Companions []string
	// Fault says why there is nothing to read.
	Fault error
}

const globCharacters = "*?[{"

// finder gathers inputs, each once however many arguments lead to it.
type finder struct {
	// extensions are those of the files to take from a folder, or nil for clouds and meshes.
	extensions []string
	files      map[string]*Found
	folders    map[string]string // from a path to its place
	walked     map[string]bool
	matches    int
	leftOut    map[string]string // from a place to its path
}

// Find returns the inputs that files, folders and globs lead to,
// in the order that CompareNames gives their places, without the companions of others.
func Find(arguments []string) ([]*Found, LeftOut) { return find(arguments, nil) }

func find(arguments, extensions []string) ([]*Found, LeftOut) {
	f := finder{extensions: extensions, files: map[string]*Found{}, folders: map[string]string{}, walked: map[string]bool{}, leftOut: map[string]string{}}
	for _, argument := range arguments {
		before := f.matches
		if err := f.addArgument(argument); err != nil {
			f.add(argument).Fault = err
		} else if f.matches == before {
			f.add(argument).Fault = fmt.Errorf("%s: no %s is there; check the path, or name files with other extensions one by one",
				argument, cmp.Or(english.WordSeries(extensions, "or"), "cloud or mesh"))
		}
	}
	files := slices.SortedFunc(maps.Values(f.files), func(a, b *Found) int { return CompareNames(a.Place, b.Place) })
	parallel.Do(len(files), func(i int) {
		if files[i].Fault == nil {
			files[i].Companions = format.Companions(files[i].Path)
		}
	})
	companions := map[string]bool{}
	for _, file := range files {
		for _, path := range file.Companions {
			if place := f.placeOf(path); place != file.Place {
				companions[place] = true
			}
		}
	}
	maps.DeleteFunc(f.leftOut, func(place, _ string) bool { return companions[place] || f.files[place] != nil })
	return slices.DeleteFunc(files, func(file *Found) bool { return companions[file.Place] }), f.leftOut
}

// Wanted says which files a folder or a glob stands for. The zero value is all clouds and meshes.
type Wanted struct {
	// Extensions, if set, are those of files of another kind.
	Extensions []string
	// OrClouds takes the clouds and meshes of a folder or a glob instead, if it has more of those.
	OrClouds bool
	// Except are files that the command reads for something else, such as the poses beside their frames.
	Except []string
}

// Expand replaces each folder and glob by its files. A file that is named stays, as often as it is named.
func Expand(arguments []string, wanted Wanted) (paths []string, leftOut LeftOut, err error) {
	excepted, leftOut := map[string]bool{}, LeftOut{}
	for _, path := range wanted.Except {
		excepted[filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))] = true
	}
	for _, argument := range arguments {
		if info, err := os.Stat(argument); err == nil && !info.IsDir() || err != nil && !strings.ContainsAny(argument, globCharacters) {
			paths = append(paths, argument)
			continue
		}
		found, others := find([]string{argument}, wanted.Extensions)
		if wanted.OrClouds {
			if clouds, besideClouds := find([]string{argument}, nil); countSound(clouds) > countSound(found) {
				found, others = clouds, besideClouds
			}
		}
		maps.Copy(leftOut, others)
		for _, file := range found {
			if file.Fault != nil {
				return paths, nil, file.Fault
			}
			if !excepted[file.Place] || len(found) == 1 {
				paths = append(paths, file.Path)
			}
		}
	}
	if len(leftOut) > 0 {
		for _, path := range slices.Concat(wanted.Except, paths) {
			delete(leftOut, filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path)))
		}
	}
	return paths, leftOut, nil
}

func countSound(files []*Found) (count int) {
	for _, file := range files {
		if file.Fault == nil {
			count++
		}
	}
	return count
}

// Distinct lists each file once, where it is first named.
func Distinct(paths []string) []string {
	if len(paths) < 2 {
		return slices.Clone(paths)
	}
	listed := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		place, err := filepath.Abs(path)
		isRepeat := err == nil && listed[place]
		listed[place] = true
		return isRepeat
	})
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
		return fmt.Errorf("%s: there is no such file, and it is not a valid glob; check its brackets", pattern)
	}
	extension := filepath.Ext(pattern)
	namesFormat := extension != "" && !strings.ContainsAny(extension, globCharacters)
	for _, path := range paths {
		if isFolder(path) {
			f.walk(path)
		} else if namesFormat || f.takes(path) {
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
		f.add(folder).Fault = InFile(folder, err)
	}
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && isFolder(path):
			f.walk(path)
		case f.takes(path):
			f.add(path)
		}
	}
}

// takes notes the files that it leaves out of the clouds and meshes.
func (f *finder) takes(path string) bool {
	if f.extensions != nil {
		return slices.Contains(f.extensions, strings.ToLower(filepath.Ext(path)))
	}
	if isInput(path) {
		return true
	}
	if !IsBatchReport(filepath.Base(path)) {
		f.leftOut[f.placeOf(path)] = path
	}
	return false
}

func (f *finder) add(path string) *Found {
	f.matches++
	place := f.placeOf(path)
	if f.files[place] == nil {
		f.files[place] = &Found{Path: path, Place: place}
	}
	return f.files[place]
}

func (f *finder) placeOf(path string) string {
	folder, name := filepath.Split(path)
	return filepath.Join(f.placeOfFolder(folder), name)
}

func (f *finder) placeOfFolder(folder string) string {
	if f.folders[folder] == "" {
		f.folders[folder] = Resolve(folder)
	}
	return f.folders[folder]
}
