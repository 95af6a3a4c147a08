package op

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Fix is a change that makes some results differently. A list of them only grows, at its end, since its length is the
// revision of the results: a batch stores that, and later names the items that a newer fix applies to.
type Fix struct {
	// Words say what is different now.
	Words string
	// Each of these, if set, narrows it to the jobs that have one of its words. With holds options, as "solid" or "by=depth".
	// Reads and Writes hold extensions.
	With, Reads, Writes string
}

// files is the key of the revision of reading and writing, which all operations share.
const files = "files"

var fileFixes = []Fix{
	{Words: "withheld points and no-data values are left out, and more metadata is kept", Reads: ".las .laz .npz .e57"},
	{Words: "glTF is read with its skins, morphs, points and linear colours", Reads: ".gltf .glb"},
	{Words: "more names of attributes, colours and digits are read", Reads: ".ply .pcd .npy .xyz .txt .csv .tsv .asc .pts .xyzn .xyzrgb"},
	{Words: "LAS, PLY and PCD are written as other programs read them", Writes: ".las .ply .pcd"},
	{Words: "the points beside an OBJ file's faces are used", Reads: ".obj"},
}

// Revisions are those of the results of operations, by name, and of reading and writing. One that is missing is 0.
type Revisions map[string]int

// RevisionsOf returns those of the results that the steps give now.
func RevisionsOf(steps []*Step) Revisions {
	revisions := Revisions{files: len(fileFixes)}
	for _, step := range steps {
		revisions[step.Name] = len(step.Fixes)
	}
	return revisions
}

// FixesSince returns the words of the later fixes that may change what the steps make of these files.
func (r Revisions) FixesSince(steps []*Step, read []string, written string) (words []string) {
	add := func(key string, fixes []Fix, given []Setting) {
		for _, fix := range fixes[max(0, min(r[key], len(fixes))):] {
			if fix.applies(given, read, written) && !slices.Contains(words, fix.Words) {
				words = append(words, fix.Words)
			}
		}
	}
	for _, step := range steps {
		add(step.Name, step.Fixes, step.Given)
	}
	add(files, fileFixes, nil)
	return words
}

func (f Fix) applies(given []Setting, read []string, written string) bool {
	var options, extensions []string
	for _, setting := range given {
		options = append(options, setting.Name, setting.Name+"="+strings.TrimSpace(setting.Text))
	}
	for _, path := range read {
		extensions = append(extensions, filepath.Ext(path))
	}
	return admits(f.With, options...) && admits(f.Reads, extensions...) && admits(f.Writes, filepath.Ext(written))
}

func admits(list string, words ...string) bool {
	return list == "" || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(strings.Fields(list), strings.ToLower(word)) })
}
