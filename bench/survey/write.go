package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"
)

var le = binary.LittleEndian

// form is a file format. Its header has the same length whatever the bounds.
type form struct {
	recordBytes int
	header      func(points int, low, high point) []byte
	put         func(record []byte, p point, index int)
}

const (
	plyHeader = "ply\nformat binary_little_endian 1.0\nelement vertex %d\n" +
		"property double x\nproperty double y\nproperty double z\nproperty ushort intensity\nend_header\n"
	pcdHeader = "VERSION 0.7\nFIELDS x y z intensity\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\n" +
		"WIDTH %d\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS %[1]d\nDATA binary\n"
)

var forms = map[string]form{
	"las": lasForm(0, 20), "shuffled": lasForm(0, 20), "las3": lasForm(3, 34), "las7": lasForm(7, 36),
	"ply": {26, textHeader(plyHeader), func(record []byte, p point, _ int) {
		for axis := range 3 {
			le.PutUint64(record[8*axis:], math.Float64bits(p.position(axis)))
		}
		le.PutUint16(record[24:], p.intensity)
	}},
	// PCD files hold float32 as a rule, which has no room for the offset.
	"pcd": {16, textHeader(pcdHeader), func(record []byte, p point, _ int) {
		for axis, steps := range p.steps {
			le.PutUint32(record[4*axis:], math.Float32bits(float32(float64(steps)*scale)))
		}
		le.PutUint32(record[12:], math.Float32bits(float32(p.intensity)))
	}},
}

func textHeader(text string) func(int, point, point) []byte {
	return func(points int, _, _ point) []byte { return fmt.Appendf(nil, text, points) }
}

// write syncs the file, so that the system does not write it back while a job is timed.
func write(c cloud, formName, path string) (err error) {
	f, known := forms[formName]
	if !known {
		return fmt.Errorf("there is no form %q\n%s", formName, usage)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()
	var (
		mutex   sync.Mutex
		all     = bounds{c.point(0), c.point(0)}
		start   = len(f.header(c.points, all.low, all.high))
		shuffle = c.town || formName == "shuffled"
		buffers = sync.Pool{New: func() any { return new(make([]byte, blockPoints*f.recordBytes)) }}
	)
	if err := inBlocks(c.points, blockPoints, func(from, to int) error {
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		records, block := (*buffer)[:(to-from)*f.recordBytes], bounds{c.point(0), c.point(0)}
		for place := from; place < to; place++ {
			index := place
			if shuffle {
				index = c.shuffled(place)
			}
			p := c.point(index)
			f.put(records[(place-from)*f.recordBytes:], p, index)
			block.add(p)
		}
		mutex.Lock()
		all.add(block.low)
		all.add(block.high)
		mutex.Unlock()
		_, err := file.WriteAt(records, int64(start+from*f.recordBytes))
		return err
	}); err != nil {
		return err
	}
	_, err = file.WriteAt(f.header(c.points, all.low, all.high), 0)
	return err
}

type bounds struct{ low, high point }

func (b *bounds) add(p point) {
	for axis, steps := range p.steps {
		b.low.steps[axis], b.high.steps[axis] = min(b.low.steps[axis], steps), max(b.high.steps[axis], steps)
	}
}
