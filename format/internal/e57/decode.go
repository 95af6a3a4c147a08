package e57

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// batchRows are decoded one field at a time.
const batchRows = 1024

// decoder is one pass over a file's scans.
type decoder struct {
	*layout
	file    *io.SectionReader
	scans   []*scan
	current int
	left    int64
	streams map[*field]*stream

	stored  [batchRows]uint64
	vectors [batchRows]geom.Vec3
}

func (d *decoder) fill(rows []byte) error {
	clear(rows) // A colour, normal or integer that a scan lacks is 0.
	for len(rows) > 0 {
		for d.left == 0 {
			d.current++
			d.left, d.streams = d.scans[d.current].records, map[*field]*stream{}
		}
		count := int(min(d.left, int64(len(rows)/d.stride), batchRows))
		for _, step := range []func(*scan, []byte, int) error{d.positions, d.colors, d.normals, d.attributes} {
			if err := step(d.scans[d.current], rows, count); err != nil {
				return inScan(d.current, err)
			}
		}
		rows, d.left = rows[count*d.stride:], d.left-int64(count)
	}
	return nil
}

// unpack returns the next stored numbers of a field. They are valid until the next call.
func (d *decoder) unpack(s *scan, f *field, count int) ([]uint64, error) {
	if d.streams[f] == nil {
		d.streams[f] = &stream{pages: pages{file: d.file}, next: s.packets, end: s.end, index: f.index, fields: s.streams, width: f.width}
	}
	return d.stored[:count], d.streams[f].unpack(d.stored[:count])
}

// triples returns the next values of three fields. They are valid until the next call.
func (d *decoder) triples(s *scan, fields []*field, count int) ([]geom.Vec3, error) {
	if fields == nil {
		return nil, nil
	}
	for axis, f := range fields {
		stored, err := d.unpack(s, f, count)
		if err != nil {
			return nil, err
		}
		for i, number := range stored {
			d.vectors[i][axis] = f.value(number)
		}
	}
	return d.vectors[:count], nil
}

func (d *decoder) positions(s *scan, rows []byte, count int) error {
	points, err := d.triples(s, s.position, count)
	if err != nil {
		return err
	}
	var states []uint64
	if s.invalid != nil {
		if states, err = d.unpack(s, s.invalid, count); err != nil {
			return err
		}
	}
	for i, p := range points {
		if s.spherical {
			p = fromSpherical(p[0], p[1], p[2])
		}
		if s.posed {
			p = s.rotation.Apply(p).Add(s.translation)
		}
		if states != nil && s.invalid.value(states[i]) != 0 {
			p = geom.Vec3{math.NaN(), math.NaN(), math.NaN()}
		}
		putVector(rows[i*d.stride:], d.position, p)
	}
	return nil
}

func fromSpherical(distance, azimuth, elevation float64) geom.Vec3 {
	y, x := math.Sincos(azimuth)
	up, level := math.Sincos(elevation)
	return geom.Vec3{distance * level * x, distance * level * y, distance * up}
}

func (d *decoder) colors(s *scan, rows []byte, count int) error {
	for i := 0; i < count && s.color == nil && d.uncolored != nil; i++ {
		rows[i*d.stride+d.uncolored[0].Offset] = 1
	}
	colors, err := d.triples(s, s.color, count)
	for i, color := range colors {
		for channel, f := range s.color {
			switch {
			case isColorRange(f.limits):
				color[channel] = min(max(color[channel], f.limits[0]), f.limits[1])
				if d.rescale {
					color[channel] = (color[channel] - f.limits[0]) / (f.limits[1] - f.limits[0])
				}
			case d.rescale: // Another scan has limits, and a value past 1 here would darken its colours.
				color[channel] = min(color[channel], 1)
			}
		}
		putVector(rows[i*d.stride:], d.color, color)
	}
	return err
}

func (d *decoder) normals(s *scan, rows []byte, count int) error {
	normals, err := d.triples(s, s.normal, count)
	for i, normal := range normals {
		if s.posed {
			normal = s.rotation.Apply(normal)
		}
		putVector(rows[i*d.stride:], d.normal, normal)
	}
	return err
}

func (d *decoder) attributes(s *scan, rows []byte, count int) error {
	for name, column := range d.others {
		if column.Type.Kind() == 'f' && s.find(name) < 0 {
			for i := range count {
				put(rows[i*d.stride:], column, math.NaN())
			}
		}
	}
	for _, f := range s.others {
		stored, err := d.unpack(s, f, count)
		if err != nil {
			return err
		}
		column := d.others[f.name]
		for i, number := range stored {
			if column.Type == record.Int64 { // A float64 would round it.
				binary.LittleEndian.PutUint64(rows[i*d.stride+column.Offset:], number+uint64(f.minimum))
			} else {
				put(rows[i*d.stride:], column, f.value(number))
			}
		}
	}
	return nil
}

func putVector(row []byte, columns []record.Column, v geom.Vec3) {
	for axis, column := range columns {
		put(row, column, v[axis])
	}
}

func put(row []byte, column record.Column, value float64) {
	switch to := row[column.Offset:]; column.Type {
	case record.Float64:
		binary.LittleEndian.PutUint64(to, math.Float64bits(value))
	case record.Float32:
		binary.LittleEndian.PutUint32(to, math.Float32bits(float32(value)))
	case record.Int32, record.Uint32:
		binary.LittleEndian.PutUint32(to, uint32(int64(value)))
	case record.Int16, record.Uint16:
		binary.LittleEndian.PutUint16(to, uint16(int64(value)))
	default:
		to[0] = uint8(int64(value))
	}
}
