package input

import (
	"maps"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Given is data in no file, by the names that stand for it wherever a path could.
type Given struct {
	// InMemory has arrays, which are read as a .npy or a .npz is.
	format.InMemory
	// Values are as those of an Entry.
	Values map[string]any
}

// Add lets a name stand for a []geom.NamedArray, or for the Value of an Entry.
func (g *Given) Add(name string, data any) {
	if arrays, ok := data.([]geom.NamedArray); ok {
		put(&g.InMemory, name, arrays)
	} else {
		put(&g.Values, name, data)
	}
}

func put[M ~map[string]V, V any](to *M, name string, value V) {
	if *to == nil {
		*to = M{}
	}
	(*to)[name] = value
}

// With returns the names of both.
func (g Given) With(other Given) Given {
	return Given{joined(g.InMemory, other.InMemory), joined(g.Values, other.Values)}
}

func joined[M ~map[string]V, V any](a, b M) M {
	if len(a) == 0 {
		return b
	} else if len(b) == 0 {
		return a
	}
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

// Has reports whether a name stands for data, and not for a file.
func (g Given) Has(name string) bool { return g.HasArrays(name) || g.Values[name] != nil }

// HasArrays reports whether it stands for arrays.
func (g Given) HasArrays(name string) bool { return g.InMemory[name] != nil }

// Bare returns the array that a name stands for, if that is one without a name of its own.
func (g Given) Bare(name string) (geom.Array, bool) {
	if arrays := g.InMemory[name]; len(arrays) == 1 && arrays[0].Name == "" {
		return arrays[0].Array, true
	}
	return geom.Array{}, false
}

// MayBeArchive holds for a .npz, and for arrays with names.
func (g Given) MayBeArchive(name string) bool {
	_, isBare := g.Bare(name)
	return HasExtension(name, ".npz") || g.HasArrays(name) && !isBare
}

// Entries returns an entry for each name.
func (g Given) Entries(names ...string) []Entry {
	entries := Files(names...)
	for i, name := range names {
		entries[i].Value = g.Values[name]
	}
	return entries
}

// Bytes is about the size that the data would have in files.
func (g Given) Bytes() (total int64) {
	const pointBytes = 24
	for _, arrays := range g.InMemory {
		for _, a := range arrays {
			total += int64(len(record.Bytes(a.Data)))
		}
	}
	for _, value := range g.Values {
		if counted, ok := value.(interface{ Len() int }); ok {
			total += pointBytes * int64(max(0, counted.Len()))
		}
	}
	return total
}

// Unstack cuts an array that has one more than so many axes along its first. Any other stays whole.
func Unstack(array geom.Array, axes int) (parts []geom.Array) {
	if len(array.Shape) != axes+1 {
		return []geom.Array{array}
	}
	element, values := record.ElementType(array.Data), record.Bytes(array.Data)
	size := element.Size() * record.Width(array.Shape)
	for i := range array.Rows() {
		parts = append(parts, geom.Array{Shape: array.Shape[1:], Data: element.Slice(values[i*size:][:size])})
	}
	return parts
}
