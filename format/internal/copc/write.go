package copc

import "encoding/binary"

// A node at every pageLevels-th level starts a page, if that takes at least leastPageEntries off the page above.
const pageLevels, leastPageEntries = 4, 64

// Pages lays out the hierarchy of a tree, which lists the parent of each of its nodes. The root's page comes first, at a given place in the file.
func Pages(tree []Entry, at uint64) (content []byte, rootBytes uint64) {
	entries, sizes := map[Key]Entry{}, map[Key]int{}
	for _, entry := range tree {
		entries[entry.Key] = entry
		for key := entry.Key; key.Level > 0; key = key.Above(key.Level - 1) {
			sizes[key]++
		}
	}
	var all []Entry
	// links are the indices in all of the entries that point to pages.
	var links []int
	addPage := func(top Key) (start, size uint64) {
		first := len(all)
		all = append(all, entries[top])
		for i := first; i < len(all); i++ {
			for octant := 0; octant < 8 && all[i].Points != InPage; octant++ {
				switch key := all[i].Key.Child(octant); {
				case key.Level%pageLevels == 0 && sizes[key] >= leastPageEntries:
					all, links = append(all, Entry{Key: key, Points: InPage}), append(links, len(all))
				case sizes[key] > 0:
					all = append(all, entries[key])
				}
			}
		}
		return at + uint64(first)*EntryBytes, uint64(len(all)-first) * EntryBytes
	}
	_, rootBytes = addPage(Key{})
	for i := 0; i < len(links); i++ {
		start, size := addPage(all[links[i]].Key)
		all[links[i]].At, all[links[i]].Bytes = start, int32(size)
	}
	content, _ = binary.Append(nil, binary.LittleEndian, all) // Only a type without a fixed size fails.
	return content, rootBytes
}
