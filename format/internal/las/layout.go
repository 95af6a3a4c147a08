package las

import (
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// layout gathers the fields of a point record, in order.
type layout struct {
	bytes       int
	xyz, colors []record.Column
	attributes  []table.Field
}

// pointFormats lists the groups of fields that follow x, y and z in each point format.
var pointFormats = [][]func(*layout){
	0:  {legacyCore},
	1:  {legacyCore, gpsTime},
	2:  {legacyCore, color},
	3:  {legacyCore, gpsTime, color},
	4:  {legacyCore, gpsTime, waveform},
	5:  {legacyCore, gpsTime, color, waveform},
	6:  {core, gpsTime},
	7:  {core, gpsTime, color},
	8:  {core, gpsTime, color, infrared},
	9:  {core, gpsTime, waveform},
	10: {core, gpsTime, color, infrared, waveform},
}

// firstModernFormat is the first of the point formats that LAS 1.4 added. COPC has those up to lastCOPCFormat.
const firstModernFormat, lastCOPCFormat = 6, 8

func standardLayout(pointFormat uint8) *layout {
	l := &layout{}
	l.xyz = l.next(record.Int32, 3)
	for _, addGroup := range pointFormats[pointFormat] {
		addGroup(l)
	}
	return l
}

func (l *layout) next(t record.Type, count int) []record.Column {
	columns := record.Column{Type: t, Offset: l.bytes}.Repeat(count)
	l.bytes += count * t.Size()
	return columns
}

func (l *layout) add(name string, t record.Type) {
	l.attributes = append(l.attributes, table.Field{Name: name, Columns: l.next(t, 1)})
}

// column returns where a standard field lies.
func (l *layout) column(name string) record.Column {
	return l.attributes[slices.IndexFunc(l.attributes, func(f table.Field) bool { return f.Name == name })].Columns[0]
}

// bits adds a field that is part of the next byte. The field that has the top bit completes the byte.
func (l *layout) bits(name string, mask uint8) {
	l.attributes = append(l.attributes, table.Scalar(name, record.Column{Type: record.Uint8, Offset: l.bytes, Mask: mask}))
	l.bytes += int(mask >> 7)
}

func legacyCore(l *layout) {
	l.add("intensity", record.Uint16)
	l.bits("return_number", 0x07)
	l.bits("number_of_returns", 0x38)
	l.bits("scan_direction_flag", 0x40)
	l.bits("edge_of_flight_line", 0x80)
	l.bits("classification", 0x1f)
	l.bits("classification_flags", 0xe0)
	l.add("scan_angle_rank", record.Int8)
	l.add("user_data", record.Uint8)
	l.add("point_source_id", record.Uint16)
}

func core(l *layout) {
	l.add("intensity", record.Uint16)
	l.bits("return_number", 0x0f)
	l.bits("number_of_returns", 0xf0)
	l.bits("classification_flags", 0x0f)
	l.bits("scanner_channel", 0x30)
	l.bits("scan_direction_flag", 0x40)
	l.bits("edge_of_flight_line", 0x80)
	l.add("classification", record.Uint8)
	l.add("user_data", record.Uint8)
	l.add("scan_angle", record.Int16)
	l.add("point_source_id", record.Uint16)
}

func gpsTime(l *layout) { l.add("gps_time", record.Float64) }

func color(l *layout) { l.colors = l.next(record.Uint16, 3) }

func infrared(l *layout) { l.add("nir", record.Uint16) }

func waveform(l *layout) {
	l.add("wavepacket_index", record.Uint8)
	l.add("wavepacket_offset", record.Uint64)
	l.add("wavepacket_size", record.Uint32)
	l.add("return_point_wave_location", record.Float32)
	l.add("x_t", record.Float32)
	l.add("y_t", record.Float32)
	l.add("z_t", record.Float32)
}
