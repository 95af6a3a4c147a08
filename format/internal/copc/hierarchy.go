package copc

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// ReadInfo parses the info record.
func ReadInfo(record []byte) (info Info, err error) {
	if _, err := binary.Decode(record, binary.LittleEndian, &info); err != nil {
		return info, fmt.Errorf("its info record has %d bytes and not %d", len(record), InfoBytes)
	}
	if cube := info.Cube(Key{}); !(info.HalfSize > 0 && cube.Size().Dot(cube.Size()) <= math.MaxFloat64) {
		return info, fmt.Errorf("its cube has the centre %v and half a side of %g", info.Center, info.HalfSize)
	}
	return info, nil
}

// page locates some entries in the file.
type page struct{ at, bytes uint64 }

// ReadNodes returns the entries that have points, in the order of the file. They must add up to so many points.
func ReadNodes(file *io.SectionReader, info Info, points uint64) (nodes []Entry, err error) {
	size, seenPages, seenKeys := uint64(file.Size()), map[uint64]bool{}, map[Key]bool{}
	var pageBytes, counted uint64
	for pages := []page{{info.RootAt, info.RootBytes}}; len(pages) > 0; pages = pages[1:] {
		p := pages[0]
		if p.at > size || p.bytes > size-p.at || p.bytes%EntryBytes != 0 {
			return nil, fmt.Errorf("a page of %d bytes at byte %d is not whole entries within the file", p.bytes, p.at)
		}
		if pageBytes += p.bytes; pageBytes > size || seenPages[p.at] && p.bytes > 0 {
			return nil, errors.New("its pages overlap, or lead back to one another")
		}
		seenPages[p.at] = seenPages[p.at] || p.bytes > 0
		content := io.NewSectionReader(file, int64(p.at), int64(p.bytes))
		// A size that lies is found out before much memory is taken for it.
		for left := p.bytes / EntryBytes; left > 0; {
			entries := make([]Entry, min(left, 1<<12))
			if err := binary.Read(content, binary.LittleEndian, entries); err != nil {
				return nil, err
			}
			left -= uint64(len(entries))
			for _, e := range entries {
				switch {
				case !isValid(e.Key) || e.Points < InPage || e.Bytes < 0:
					return nil, fmt.Errorf("the node %v with %d points in %d bytes is impossible", e.Key, e.Points, e.Bytes)
				case e.Points == InPage:
					pages = append(pages, page{e.At, uint64(e.Bytes)})
				case seenKeys[e.Key]:
					return nil, fmt.Errorf("it lists the node %v twice", e.Key)
				case e.Points > 0:
					nodes, counted = append(nodes, e), counted+uint64(e.Points)
					fallthrough
				default:
					seenKeys[e.Key] = true
				}
			}
		}
	}
	if counted != points {
		return nil, fmt.Errorf("its nodes count %d points, but the header %d", counted, points)
	}
	slices.SortFunc(nodes, func(a, b Entry) int { return cmp.Compare(a.At, b.At) })
	return nodes, nil
}

func isValid(k Key) bool {
	return k.Level >= 0 && k.Level <= MaxLevel && !slices.ContainsFunc(k.Cell[:], func(cell int32) bool { return cell>>k.Level != 0 })
}
