package e57

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/quaternion"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

const (
	sectionHeaderBytes = 32
	pointsSection      = 1
)

// scan is one entry of data3D.
type scan struct {
	records int64
	// packets and end are the logical offsets between which its packets lie.
	packets, end int64
	// streams counts the fields of a record, and bits is the sum of their widths.
	streams, bits int

	position, color, normal []*field
	invalid                 *field
	others                  []*field
	spherical               bool

	posed       bool
	rotation    geom.Mat3
	translation geom.Vec3
}

func newScan(n *node, file *pages) (*scan, error) {
	s, points := &scan{}, n.child("points")
	var parse numbers
	s.records = parse.integer(points.RecordCount, 0)
	section := parse.integer(points.FileOffset, 0)
	if parse.err != nil {
		return nil, parse.err
	}
	if s.records < 0 {
		return nil, damaged("it has %d points", s.records)
	}
	if err := checkCodecs(points.child("codecs")); err != nil {
		return nil, err
	}
	if err := s.addFields(points.child("prototype"), ""); err != nil {
		return nil, err
	}
	s.assignFields()
	if err := s.setColorLimits(n.child("colorLimits")); err != nil || s.records == 0 {
		return s, err
	}
	if s.position == nil {
		return nil, errors.New("it has neither three Cartesian nor three spherical coordinates; export it with x, y and z")
	}
	if err := s.setPose(n.child("pose")); err != nil {
		return nil, err
	}
	return s, s.locate(file, logical(uint64(section)))
}

func checkCodecs(codecs *node) error {
	for _, codec := range codecs.Children {
		for _, part := range codec.Children {
			if name := part.XMLName.Local; name != "inputs" && name != "bitPackCodec" {
				return fmt.Errorf("it is compressed with %.40q, which Voxcast does not read; export it without that extension", name)
			}
		}
	}
	return nil
}

// addFields lists a record's numbers in the order of their streams.
func (s *scan) addFields(parent *node, prefix string) error {
	for i := range parent.Children {
		n := &parent.Children[i]
		name := prefix + n.XMLName.Local
		switch {
		case s.streams >= maxFields || len(name) > maxNameBytes:
			return errManyFields
		case n.Type == "Structure" || n.Type == "Vector":
			if err := s.addFields(n, name+"_"); err != nil {
				return err
			}
			continue
		case n.Type != "String":
			f, err := newField(n)
			if err != nil {
				return fmt.Errorf("field %.40q: %w", name, err)
			}
			if name == "timeStamp" {
				name = "time"
			}
			for s.find(name) >= 0 {
				name += "_"
			}
			f.name, f.index = name, s.streams
			s.others, s.bits = append(s.others, f), s.bits+f.width
		}
		s.streams++
	}
	return nil
}

func (s *scan) find(name string) int {
	return slices.IndexFunc(s.others, func(f *field) bool { return f.name == name })
}

// take removes the named fields from the others, if all of them are there.
func (s *scan) take(names ...string) (taken []*field) {
	for _, name := range names {
		i := s.find(name)
		if i < 0 {
			return nil
		}
		taken = append(taken, s.others[i])
	}
	s.others = slices.DeleteFunc(s.others, func(f *field) bool { return slices.Contains(taken, f) })
	return taken
}

func (s *scan) assignFields() {
	state := "cartesianInvalidState"
	if s.position = s.take("cartesianX", "cartesianY", "cartesianZ"); s.position == nil {
		s.position = s.take("sphericalRange", "sphericalAzimuth", "sphericalElevation")
		s.spherical, state = true, "sphericalInvalidState"
	}
	if flag := s.take(state); flag != nil {
		s.invalid = flag[0]
	}
	s.color = s.take("colorRed", "colorGreen", "colorBlue")
	s.normal = s.take("normalX", "normalY", "normalZ")
}

// setColorLimits prefers the scan's stated limits to those of its fields.
func (s *scan) setColorLimits(limits *node) error {
	var parse numbers
	for _, f := range s.color {
		stated := [2]float64{parse.value(limits.child(f.name + "Minimum")), parse.value(limits.child(f.name + "Maximum"))}
		if isColorRange(stated) {
			f.limits = stated
		}
	}
	return parse.err
}

// isColorRange is false for the limits of a whole number type, which writers give when they know no better.
func isColorRange(limits [2]float64) bool {
	return limits[0] >= 0 && limits[1] > limits[0] && limits[1] < math.MaxInt32
}

func (s *scan) setPose(pose *node) error {
	var parse numbers
	vector := func(n *node) geom.Vec3 {
		return geom.Vec3{parse.value(n.child("x")), parse.value(n.child("y")), parse.value(n.child("z"))}
	}
	w, v := parse.value(pose.child("rotation").child("w")), vector(pose.child("rotation"))
	s.translation = vector(pose.child("translation"))
	if !s.translation.IsFinite() || !(w*w+v.Dot(v) <= math.MaxFloat64) {
		return damaged("its pose is not finite")
	}
	s.posed = v != geom.Vec3{} || s.translation != geom.Vec3{}
	s.rotation = quaternion.Rotation(v[0], v[1], v[2], w)
	return parse.err
}

// locate reads the header of the section that holds the scan's packets.
func (s *scan) locate(file *pages, section int64) error {
	header, err := file.read(section, sectionHeaderBytes)
	if err != nil {
		return err
	}
	if header[0] != pointsSection {
		return damaged("its points are not where its description says")
	}
	length := binary.LittleEndian.Uint64(header[8:])
	if err := table.CheckRoom(length, "bytes of points", 1, logical(uint64(file.file.Size()))-section); err != nil {
		return err
	}
	s.packets, s.end = logical(binary.LittleEndian.Uint64(header[16:])), section+int64(length)
	return table.CheckRoom(uint64(s.records), "points", s.bits, 8*int64(length))
}
