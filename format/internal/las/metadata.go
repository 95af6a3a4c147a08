package las

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

const (
	// maxKeptBytes limits the records that a cloud carries along.
	maxKeptBytes = 64 << 20
	// unknownSystem is LAS's word for none.
	unknownSystem = "OTHER"
	// LAS 1.5 states the start of its times in steps of timeStep seconds. That of adjusted GPS time is adjustedStart steps.
	timeStep, adjustedStart = 1e6, 1000
)

var waveformsKey = recordKey{"LASF_Spec", 65535}

// remadeKeys are of the records that a writer makes anew, and those that are about the order of one file's points.
var remadeKeys = []recordKey{
	wktKey, geoKeysKey, geoDoublesKey, geoASCIIKey, extraBytesKey, compressionKey,
	{"copc", 1}, {"copc", 1000}, {"copc", 10000}, {"LAStools", 30},
}

// metadata also names what is too large to be kept.
func (r *reader) metadata(found records, withRecords bool) (m geom.LASMetadata, omitted []string, err error) {
	m = geom.LASMetadata{
		SourceID: r.SourceID, ProjectID: r.ProjectID, Day: r.Day, Year: r.Year,
		SyntheticReturns: r.Encoding&syntheticReturnsBit != 0, ExternalWaveforms: r.Encoding&externalWaveformsBit != 0,
	}
	if system := cString(r.System[:]); system != unknownSystem {
		m.System = system
	}
	if r.hasTimeOffset() {
		m.TimeShift = (float64(r.TimeOffset) - adjustedStart) * timeStep
	}
	if m.ExternalWaveforms {
		omitted = append(omitted, "the waveforms, which stay in the input's .wdp file")
	}
	room := int64(maxKeptBytes)
	for _, stored := range found {
		switch {
		case !withRecords || slices.Contains(remadeKeys, stored.recordKey):
			continue
		case stored.content.Size() > room:
			omitted = append(omitted, fmt.Sprintf("the variable-length record %q %d, which is past the limit of %d MiB", stored.user, stored.id, maxKeptBytes>>20))
			continue
		}
		data := make([]byte, stored.content.Size())
		if _, err := io.ReadFull(io.NewSectionReader(stored.content, 0, stored.content.Size()), data); err != nil {
			return m, nil, err
		}
		room -= int64(len(data))
		m.Records = append(m.Records, geom.LASRecord{User: stored.user, ID: stored.id, Description: stored.description, Data: data, Extended: stored.extended})
	}
	return m, omitted, nil
}

func (r *reader) hasTimeOffset() bool { return r.Minor >= 5 && r.Encoding&timeOffsetBit != 0 }

func (w *writer) addMetadata(reference geom.Georeference, isCOPC bool) (lost []string) {
	m := reference.LAS
	w.SourceID, w.ProjectID, w.Day, w.Year, w.System = m.SourceID, m.ProjectID, m.Day, m.Year, padded32(cmp.Or(m.System, unknownSystem))
	if m.SyntheticReturns {
		w.Encoding |= syntheticReturnsBit
	}
	if m.ExternalWaveforms {
		w.Encoding |= externalWaveformsBit
	}
	switch start := m.TimeShift/timeStep + adjustedStart; {
	case m.TimeShift == 0:
	case w.PointFormat >= firstModernFormat && !isCOPC && start == math.Trunc(start) && start >= 0 && start <= math.MaxUint16:
		w.Minor, w.TimeOffset, w.Encoding = 5, uint16(start), w.Encoding|timeOffsetBit
	default:
		lost = append(lost, lostTimeShift(m))
	}
	for _, r := range m.Records {
		key := recordKey{r.User, r.ID}
		if slices.Contains(remadeKeys, key) || (key == oldWKTKey && cString(r.Data) != reference.WKT) {
			continue
		}
		if r.Extended = r.Extended || key == waveformsKey; key == waveformsKey && !isCOPC {
			w.waveformsAfter, w.Encoding = len(w.after), w.Encoding|internalWaveformsBit
		}
		w.addRecord(r)
	}
	return lost
}

func lostTimeShift(m geom.LASMetadata) string {
	return fmt.Sprintf("the shift of the GPS times (%.0f s)", m.TimeShift)
}

// LostMetadata names what a format without a LAS header loses of it, but for the words on how that file was made.
func LostMetadata(m geom.LASMetadata) (lost []string) {
	if m.SourceID != 0 {
		lost = append(lost, fmt.Sprintf("the file's source id (%d)", m.SourceID))
	}
	if m.TimeShift != 0 {
		lost = append(lost, lostTimeShift(m))
	}
	if countOwn(m.Records) > 0 {
		lost = append(lost, "LAS's variable-length records")
	}
	return lost
}

// countOwn leaves out a record that only repeats the coordinate system.
func countOwn(all []geom.LASRecord) (count int) {
	for _, r := range all {
		if (recordKey{r.User, r.ID}) != oldWKTKey {
			count++
		}
	}
	return count
}

// SharedRecords returns the records that two files both have, and whether that loses any.
func SharedRecords(a, b []geom.LASRecord) (shared []geom.LASRecord, loses bool) {
	type content struct {
		recordKey
		data string
	}
	inB := map[content]bool{}
	for _, r := range b {
		inB[content{recordKey{r.User, r.ID}, string(r.Data)}] = true
	}
	shared = slices.DeleteFunc(slices.Clone(a), func(r geom.LASRecord) bool { return !inB[content{recordKey{r.User, r.ID}, string(r.Data)}] })
	return shared, countOwn(shared) < max(countOwn(a), countOwn(b))
}
