package copc

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func stored(value any) []byte {
	content, _ := binary.Append(nil, binary.LittleEndian, value)
	return content
}

func nodesIn(content []byte, rootBytes, points uint64) ([]Entry, error) {
	return ReadNodes(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), Info{RootBytes: rootBytes}, points)
}

// twoPages has 12 points. Its first page is three entries.
func twoPages() []Entry {
	first, last := Key{}.Child(0), Key{}.Child(7)
	return []Entry{
		{Key{}, 900, 50, 5}, {first, 0, 0, 0}, {last, 3 * EntryBytes, 2 * EntryBytes, InPage},
		{last, 700, 40, 4}, {last.Child(1), 800, 30, 3},
	}
}

func TestNodesComeFromAllPagesInTheOrderOfTheFile(t *testing.T) {
	entries := twoPages()
	if got, err := nodesIn(stored(entries), 3*EntryBytes, 12); err != nil || !slices.Equal(got, []Entry{entries[3], entries[4], entries[0]}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestABrokenHierarchyIsRefused(t *testing.T) {
	for _, c := range []struct {
		cause  string
		damage func([]Entry)
	}{
		{"lead back", func(e []Entry) { e[4] = Entry{e[4].Key, 0, EntryBytes, InPage} }},
		{"lead back", func(e []Entry) { e[2].At, e[2].Bytes = 2*EntryBytes, EntryBytes }},
		{"overlap", func(e []Entry) { e[2].At, e[2].Bytes = EntryBytes, 4*EntryBytes }},
		{"within the file", func(e []Entry) { e[2].At = math.MaxUint64 }},
		{"within the file", func(e []Entry) { e[2].Bytes = 1 << 30 }},
		{"whole entries", func(e []Entry) { e[2].Bytes-- }},
		{"count 13 points, but the header 12", func(e []Entry) { e[4].Points++ }},
		{"1-1-1-1 twice", func(e []Entry) { e[4].Key = e[3].Key }},
		{"-2 points", func(e []Entry) { e[1].Points = -2 }},
		{"1-2-0-0", func(e []Entry) { e[1].Key.Cell[0] = 2 }},
		{"1-0--1-0", func(e []Entry) { e[1].Key.Cell[1] = -1 }},
		{"32-0-0-0", func(e []Entry) { e[1].Key.Level = 32 }},
	} {
		entries := twoPages()
		c.damage(entries)
		if _, err := nodesIn(stored(entries), 3*EntryBytes, 12); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want %q", err, c.cause)
		}
	}
}

func TestTheInfoPlacesEachCube(t *testing.T) {
	content := stored(Info{Center: geom.Vec3{10, 20, 30}, HalfSize: 4})
	info, err := ReadInfo(content)
	want := geom.Box{Min: geom.Vec3{10, 18, 30}, Max: geom.Vec3{12, 20, 32}}
	if got := info.Cube(Key{}.Child(5).Child(2)); err != nil || got != want || len(content) != InfoBytes {
		t.Errorf("got %v from %d bytes, and %v", got, len(content), err)
	}
	for _, broken := range [][]byte{content[:100], stored(Info{}), stored(Info{HalfSize: math.Inf(1)}), stored(Info{Center: geom.Vec3{math.NaN()}, HalfSize: 1})} {
		if info, err := ReadInfo(broken); err == nil {
			t.Errorf("%+v was accepted", info)
		}
	}
}

func FuzzHierarchy(f *testing.F) {
	f.Add(stored(twoPages()), uint64(3*EntryBytes), uint64(12))
	f.Fuzz(func(t *testing.T, content []byte, rootBytes, points uint64) {
		if info, err := ReadInfo(content); err == nil && info.Cube(Key{}).IsEmpty() {
			t.Errorf("%+v has no cube", info)
		}
		nodes, err := nodesIn(content, rootBytes, points)
		for _, node := range nodes {
			points -= uint64(node.Points)
		}
		if err == nil && (points != 0 || len(nodes) > len(content)/EntryBytes) {
			t.Errorf("got %v", nodes)
		}
	})
}
