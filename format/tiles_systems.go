package format

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/las"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
)

// systems joins the georeferences of files.
type systems struct {
	// joined has the first coordinate system, and each axis's finest scale. A file without a scale has the finest: 0.
	joined geom.Georeference
	scaled bool
	// lattices holds each file's scale and offset.
	lattices [][2]geom.Vec3
	// stated holds the first file of each way to state the coordinate system, and unstated the files without one.
	stated   []statement
	unstated []string
	// timed is the first file with times and a word on what they count.
	timed  string
	doubts remarks
	// omitted names what the joined file has no one value for.
	omitted []string
}

type statement struct {
	path  string
	label crs.Label
	crs.System
}

func (s *systems) add(path string, own *geom.Georeference, hasTimes bool) error {
	if own == nil {
		s.unstated, s.joined.Scale, s.scaled = append(s.unstated, path), geom.Vec3{}, true
		return nil
	}
	for axis, scale := range own.Scale {
		if !s.scaled || scale < s.joined.Scale[axis] {
			s.joined.Scale[axis], s.joined.Offset[axis] = scale, own.Offset[axis]
		}
	}
	if len(s.lattices) == 0 {
		s.joined.LAS = own.LAS
	} else {
		s.joinLAS(own.LAS)
	}
	s.lattices = append(s.lattices, [2]geom.Vec3{own.Scale, own.Offset})
	s.scaled, s.joined.Computed = true, s.joined.Computed || own.Computed
	if hasTimes && s.timed == "" {
		s.timed, s.joined.AdjustedGPSTime, s.joined.LAS.TimeShift = path, own.AdjustedGPSTime, own.LAS.TimeShift
	} else if hasTimes && (own.AdjustedGPSTime != s.joined.AdjustedGPSTime || own.LAS.TimeShift != s.joined.LAS.TimeShift) {
		s.doubts.add(path, "counts GPS time from another start than "+s.timed+"; the times are joined as they are")
	}
	if err := s.addUnits(own); err != nil {
		return err
	}
	return s.addSystem(path, own)
}

// addUnits is for files that state theirs without a coordinate system.
func (s *systems) addUnits(own *geom.Georeference) error {
	s.joined.Unit, s.joined.HeightUnit = cmp.Or(s.joined.Unit, own.Unit), cmp.Or(s.joined.HeightUnit, own.HeightUnit)
	if cmp.Or(own.Unit, s.joined.Unit) != s.joined.Unit || cmp.Or(own.HeightUnit, s.joined.HeightUnit) != s.joined.HeightUnit {
		return errors.New("its units differ from those of an earlier tile; bring the tiles to one unit with transform --scale")
	}
	return nil
}

// joinLAS keeps what all files agree on, and the latest date.
func (s *systems) joinLAS(own geom.LASMetadata) {
	joined := &s.joined.LAS
	if own.SourceID != joined.SourceID {
		joined.SourceID, s.omitted = 0, append(s.omitted, "the tiles' source ids, which differ")
	}
	if own.ProjectID != joined.ProjectID {
		joined.ProjectID, s.omitted = [16]byte{}, append(s.omitted, "the tiles' project ids, which differ")
	}
	if own.System != joined.System {
		joined.System = "MERGE" // LAS's word for it
	}
	if cmp.Or(cmp.Compare(own.Year, joined.Year), cmp.Compare(own.Day, joined.Day)) > 0 {
		joined.Year, joined.Day = own.Year, own.Day
	}
	joined.SyntheticReturns, joined.ExternalWaveforms = joined.SyntheticReturns || own.SyntheticReturns, false
	var lacking bool
	if joined.Records, lacking = las.SharedRecords(joined.Records, own.Records); lacking {
		s.omitted = append(s.omitted, "the variable-length records in which the tiles differ")
	}
}

// joinLattices marks the coordinates as computed if the files' scales or offsets differ, but all their steps are steps
// of the joined scale. Only the last bits of a float then depend on the file, and LAS can keep that scale.
func (s *systems) joinLattices() {
	isWhole := func(steps, within float64) bool { return math.Abs(steps-math.Round(steps)) <= within }
	differ := false
	for _, own := range s.lattices {
		for axis, step := range s.joined.Scale {
			if step == 0 || !isWhole(own[0][axis]/step, 1e-13) || !isWhole((own[1][axis]-s.joined.Offset[axis])/step, 1e-4) {
				return
			}
		}
		differ = differ || own != [2]geom.Vec3{s.joined.Scale, s.joined.Offset}
	}
	s.joined.Computed = s.joined.Computed || differ
}

func (s *systems) addSystem(path string, own *geom.Georeference) error {
	system := crs.Of(own)
	if !system.IsStated() {
		s.unstated = append(s.unstated, path)
		return nil
	}
	if len(s.stated) == 0 {
		s.joined.WKT, s.joined.GeoKeys, s.joined.GeoDoubles, s.joined.GeoASCII = own.WKT, own.GeoKeys, own.GeoDoubles, own.GeoASCII
	} else if first := s.stated[0]; !system.Matches(first.System) {
		s.doubts.add(path, "states its coordinate system in a way that cannot be compared with that of "+first.path+"; it is taken to be the same")
	}
	if slices.ContainsFunc(s.stated, func(other statement) bool { return other.Equal(system) }) {
		return nil
	}
	label, _ := crs.LabelsOf(own)
	for _, other := range s.stated {
		if ours, theirs, differ := system.Difference(other.System); differ {
			if label.IsNamedOtherThan(other.label) {
				ours, theirs = fmt.Sprintf("the name %.100q", label), fmt.Sprintf("%.100q", other.label)
			}
			return fmt.Errorf("its coordinate system has %s, but that of %s has %s; reproject the tiles to one system", ours, other.path, theirs)
		}
	}
	s.stated = append(s.stated, statement{path, label, system})
	return nil
}

func (s *systems) remarks() remarks {
	all := slices.Clone(s.doubts)
	if len(s.stated) > 0 {
		for _, path := range s.unstated {
			all.add(path, "states no coordinate system; it is taken to be that of "+s.stated[0].path)
		}
	}
	return all
}
