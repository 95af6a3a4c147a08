package repotest

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layout is the folders in the first column of the table, from the top and from the left.
type layout []string

func readLayout() (folders layout) {
	_, section, _ := strings.Cut(string(must(os.ReadFile(root+"docs/internals/architecture.md"))), "## Layout")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, cell := range regexp.MustCompile(`(?m)^\|[^|]*`).FindAllString(section, -1) {
		for _, name := range regexp.MustCompile("`([^`]*?)/?`").FindAllStringSubmatch(cell, -1) {
			folders = append(folders, name[1])
		}
	}
	return folders
}

func isWithin(folder, parent string) bool { return strings.HasPrefix(folder+"/", parent+"/") }

// rank is the place of the folder, or else of the nearest one above it, or -1.
func (l layout) rank(folder string) int {
	parent := strings.LastIndex(folder, "/")
	if at := slices.Index(l, folder); at >= 0 || parent < 0 {
		return at
	}
	return l.rank(folder[:parent])
}

// imports gives each file's, also of those for other platforms. Tests may import what they like.
func (p listed) imports(yield func(file, path string) bool) {
	for _, file := range slices.Concat(p.GoFiles, p.IgnoredGoFiles) {
		for _, spec := range p.parse(file).Imports {
			if !strings.HasSuffix(file, "_test.go") && !yield(file, must(strconv.Unquote(spec.Path.Value))) {
				return
			}
		}
	}
}

var knownToFormat = []string{"format", "geom", "internal/host", "internal/compute/attribute", "internal/compute/crs", "internal/compute/record", "internal/compute/opaque", "internal/compute/parallel", "internal/spatial/octree"}

func TestImportsPointDownTheLayoutTable(t *testing.T) {
	table := readLayout()
	used := make([]bool, len(table))
	for folder, p := range ourPackages {
		rank := table.rank(folder)
		if rank < 0 {
			t.Errorf("the layout table of docs/internals/architecture.md lacks %s", folder)
			continue
		}
		used[rank] = true
		for file, path := range p.imports {
			imported, isOurs := strings.CutPrefix(path, module)
			switch {
			case strings.Contains(path, "/purego") && !isWithin(folder, "internal/compute/wgpu"):
				t.Errorf("%s/%s imports purego, which is for internal/compute/wgpu alone", folder, file)
			case !isOurs:
			case table.rank(imported) >= 0 && table.rank(imported) < rank:
				t.Errorf("%s/%s imports %s, which is above it in the layout table of docs/internals/architecture.md", folder, file, imported)
			case isWithin(folder, "format") && !slices.ContainsFunc(knownToFormat, func(known string) bool { return isWithin(imported, known) }):
				t.Errorf("%s/%s imports %s; format knows nothing of devices", folder, file, imported)
			}
		}
	}
	for rank, folder := range table {
		if !used[rank] {
			t.Errorf("the layout table of docs/internals/architecture.md has %s twice, or it holds no package", folder)
		}
	}
}

func TestInternalHasFewFolders(t *testing.T) {
	if folders := must(os.ReadDir(root + "internal")); len(folders) > 14 {
		t.Errorf("internal has %d folders; put a new package in the folder of its layer", len(folders))
	}
}
