// Package e57 reads the point clouds of ASTM E2807 files. All of a file's scans become one cloud.
package e57

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
)

const (
	maxXMLBytes  = 64 << 20
	maxFields    = 256
	maxNameBytes = 256
	// maxExpansion bounds the bytes of decoded rows for each stored byte, since constant and absent fields take no bits.
	maxExpansion = 256
)

var errManyFields = fmt.Errorf("the points pass the limit of %d fields, named in up to %d bytes; export fewer fields", maxFields, maxNameBytes)

// Matches reports whether start is that of an E57 file.
func Matches(start []byte) bool { return bytes.HasPrefix(start, []byte("ASTM-E57")) }

type header struct {
	Signature                              [8]byte
	Major, Minor                           uint32
	Length, XMLOffset, XMLLength, PageSize uint64
}

// Open reads the file's description of its scans.
func Open(input table.Input) (*table.Table, error) {
	file := &pages{file: input.SectionReader}
	root, err := readDescription(file)
	if err != nil {
		return nil, err
	}
	var scans []*scan
	entries := root.child("data3D").Children
	for i := range entries {
		s, err := newScan(&entries[i], file)
		if err != nil {
			return nil, inScan(i, err)
		}
		scans = append(scans, s)
	}
	l, err := newLayout(scans)
	if err != nil {
		return nil, err
	}
	cloud := l.table()
	if len(root.child("images2D").Children) > 0 {
		cloud.Omitted = []string{"the E57 file's images"}
	}
	room, uncounted := 8*input.Size(), 0
	for _, s := range scans {
		bits := max(s.bits, (8*l.stride+maxExpansion-1)/maxExpansion)
		if err := table.CheckRoom(uint64(s.records), "points", bits, room); err != nil {
			return nil, err
		}
		room -= s.records * int64(bits)
		cloud.Rows += int(s.records)
		uncounted += s.uncounted(input.SectionReader)
	}
	if uncounted > 0 {
		cloud.WarnOfSurplus(uncounted, "point")
	}
	if system := strings.TrimSpace(root.child("coordinateMetadata").Text); strings.HasSuffix(system, "]") {
		cloud.Georeference = &geom.Georeference{WKT: system}
	} else if code, err := strconv.Atoi(strings.TrimPrefix(strings.ToUpper(system), "EPSG:")); err == nil && crs.TextOfCode(code) != "" {
		cloud.Georeference = &geom.Georeference{WKT: crs.TextOfCode(code)}
	}
	cloud.Start = func(context.Context) (table.Pass, error) {
		d := &decoder{layout: l, file: input.SectionReader, scans: scans, current: -1}
		return table.Pass{Parts: []table.Fill{d.fill}}, nil
	}
	return cloud, nil
}

func inScan(index int, err error) error { return fmt.Errorf("scan %d: %w", index+1, err) }

func readDescription(file *pages) (*node, error) {
	var h header
	start, err := file.read(0, binary.Size(h))
	if err == nil {
		_, err = binary.Decode(start, binary.LittleEndian, &h)
	}
	switch {
	case err != nil:
		return nil, err
	case h.Major > 1 || h.PageSize != pageBytes:
		return nil, fmt.Errorf("this is E57 version %d.%d with pages of %d bytes; export it as version 1", h.Major, h.Minor, h.PageSize)
	case h.XMLLength > maxXMLBytes:
		return nil, fmt.Errorf("the description of the scans passes the limit of %d MiB; export fewer scans to a file", maxXMLBytes>>20)
	}
	if err := table.CheckRoom(h.Length, "bytes", 1, file.file.Size()); err != nil {
		return nil, err
	}
	description, err := file.read(logical(h.XMLOffset), int(h.XMLLength))
	if err != nil {
		return nil, err
	}
	root := &node{}
	if err := xml.Unmarshal(description, root); err != nil {
		return nil, damaged("the description of the scans cannot be read (%.100q)", err)
	}
	if root.XMLName.Local != "e57Root" {
		return nil, damaged("the description of the scans has no e57Root")
	}
	return root, nil
}
