package main

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const (
	tilePoints = 500_000
	tileMetres = 50
	tilesInRow = 20
	voxelSize  = 0.5
)

// tile is a square of rolling ground that two flight lines cover. Neighbours differ in point format, scale and offset.
type tile struct {
	number int
	modern bool
	scale  float64
	offset [3]float64
}

func tileAt(number int) tile {
	corner := [3]float64{500_000 + float64(number%tilesInRow*tileMetres), 5_000_000 + float64(number/tilesInRow*tileMetres), 0}
	return tile{number, number%2 == 1, []float64{0.001, 0.001, 0.01}[number%3], corner}
}

func (t tile) path(folder string) string {
	return filepath.Join(folder, fmt.Sprintf("tile-%05d.las", t.number))
}

type point struct {
	stored                                  [3]int32
	color                                   [3]uint16
	intensity, line                         uint16
	returnNumber, returns, direction, class uint8
	angle                                   int8
	time                                    float64
}

func (t tile) position(p *point) (xyz [3]float64) {
	for axis, stored := range p.stored {
		xyz[axis] = float64(float64(stored)*t.scale) + t.offset[axis]
	}
	return xyz
}

// points yields the same points each time, in no spatial order.
func (t tile) points() iter.Seq[*point] {
	ridge := func(at float64) float64 { return 0.04 * math.Abs(at-200*math.Floor(at/200)-100) }
	return func(yield func(*point) bool) {
		random := rand.NewPCG(uint64(t.number), 1)
		var p point
		for i := range tilePoints {
			place, look, kind := random.Uint64(), random.Uint64(), random.Uint64()
			x, y := float64(place&0xffffff)/(1<<24)*tileMetres, float64(place>>24&0xffffff)/(1<<24)*tileMetres
			z := 300 + ridge(t.offset[0]+x) + ridge(t.offset[1]+y) + float64(place>>48)/(1<<16)*0.11
			p.stored = [3]int32{int32(x / t.scale), int32(y / t.scale), int32(z / t.scale)}
			p.color, p.intensity = [3]uint16{uint16(look), uint16(look >> 16), uint16(look >> 32)}, uint16(look>>48)
			p.returns = 1 + uint8(kind%3)
			p.returnNumber, p.direction, p.angle = 1+uint8(kind>>8)%p.returns, uint8(kind>>16&1), int8(kind>>24%41)-20
			p.class = 2 + p.returns - p.returnNumber
			p.line = uint16(t.number/tilesInRow) + uint16(kind>>17&1)
			p.time = 3e8 + 600*float64(p.line) + float64(t.number%tilesInRow) + float64(i)/tilePoints
			if !yield(&p) {
				return
			}
		}
	}
}

func writeTiles(count int, folder string) error {
	var content []byte
	for number := range count {
		t := tileAt(number)
		content = append(content[:0], t.header()...)
		for p := range t.points() {
			content = t.appendRecord(content, p)
		}
		if err := os.WriteFile(t.path(folder), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

var order = binary.LittleEndian

// header is that of LAS 1.2 with point format 3, or of LAS 1.4 with format 7. Its bounds are left at zero.
func (t tile) header() []byte {
	header, minor, pointFormat, recordBytes := make([]byte, 227), 2, 3, 34
	if t.modern {
		header, minor, pointFormat, recordBytes = make([]byte, 375), 4, 7, 36
		order.PutUint64(header[247:], tilePoints)
	} else {
		order.PutUint32(header[107:], tilePoints)
	}
	copy(header, "LASF")
	header[6], header[24], header[25], header[104], header[105] = 1, 1, byte(minor), byte(pointFormat), byte(recordBytes)
	order.PutUint16(header[94:], uint16(len(header)))
	order.PutUint32(header[96:], uint32(len(header)))
	for axis, offset := range t.offset {
		order.PutUint64(header[131+8*axis:], math.Float64bits(t.scale))
		order.PutUint64(header[155+8*axis:], math.Float64bits(offset))
	}
	return header
}

func (t tile) appendRecord(to []byte, p *point) []byte {
	for _, stored := range p.stored {
		to = order.AppendUint32(to, uint32(stored))
	}
	to = order.AppendUint16(to, p.intensity)
	if t.modern {
		to = order.AppendUint16(append(to, p.returnNumber|p.returns<<4, p.direction<<6, p.class, 0), uint16(int16(float64(p.angle)/0.006)))
	} else {
		to = append(to, p.returnNumber|p.returns<<3|p.direction<<6, p.class, byte(p.angle), 0)
	}
	to = order.AppendUint64(order.AppendUint16(to, p.line), math.Float64bits(p.time))
	for _, channel := range p.color {
		to = order.AppendUint16(to, channel)
	}
	return to
}
