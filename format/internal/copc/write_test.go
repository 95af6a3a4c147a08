package copc

import (
	"encoding/binary"
	"maps"
	"testing"
)

func TestPagesListEachNodeOnceAndLinkToLargeSubtrees(t *testing.T) {
	const at = 1000
	var tree []Entry
	want := map[Key]Entry{}
	var grow func(key Key)
	grow = func(key Key) {
		for octant := 0; octant < 8 && key.Level < 10; octant += 7 {
			grow(key.Child(octant))
		}
		want[key] = Entry{Key: key, At: uint64(len(tree)), Bytes: 5, Points: int32(len(tree) % 3)}
		tree = append(tree, want[key])
	}
	grow(Key{})
	content, rootBytes := Pages(tree, at)

	got, pages := map[Key]Entry{}, 0
	var read func(link Entry)
	read = func(link Entry) {
		page := make([]Entry, link.Bytes/EntryBytes)
		if _, err := binary.Decode(content[link.At-at:], binary.LittleEndian, page); err != nil || page[0] != want[link.Key] {
			t.Fatalf("the page of %v starts with %v: %v", link.Key, page[0], err)
		}
		pages++
		for _, entry := range page {
			if entry.Points == InPage {
				read(entry)
			} else {
				got[entry.Key] = entry
			}
		}
	}
	read(Entry{At: at, Bytes: int32(rootBytes)})
	if !maps.Equal(got, want) || pages != 17 || len(content) != (len(tree)+pages-1)*EntryBytes {
		t.Errorf("%d of %d nodes in %d pages of %d bytes", len(got), len(want), pages, len(content))
	}
}
