package las

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// headBytes hold all that we write before a LAS file's points.
const headBytes = 1 << 20

// negligibleSteps is the share of its source's scale by which a coordinate may move without a word.
const negligibleSteps = 0.01

// Losses names what Write would change of the points, their colours and their attributes.
func Losses(mesh *geom.Mesh) (lost []string) {
	cloud := &mesh.Vertices
	if _, finite := cloud.Bounds(); finite < cloud.Len() {
		lost = append(lost, fmt.Sprintf("the points that are not finite (%d)", cloud.Len()-finite))
	}
	// Means of LAS points have digits that were never measured, and rounding those away loses nothing.
	var sourceStep float64
	if cloud.Georeference != nil {
		sourceStep = slices.Min(cloud.Georeference.Scale[:])
	}
	if sourceStep == 0 && slices.ContainsFunc(cloud.Colors, func(c float32) bool { return float32(flat.Level[uint16](c))/math.MaxUint16 != c }) {
		lost = append(lost, "colours finer than 16 bits")
	}
	stored, err := preview(cloud)
	if err != nil {
		return lost
	}
	if moved := largestRounding(cloud, stored.Georeference); moved > max(0, sourceStep*negligibleSteps) {
		lost = append(lost, fmt.Sprintf("the coordinates' last digits (they move by up to %.2g)", moved))
	}
	given, written := map[string]bool{}, map[string]bool{}
	for _, a := range cloud.Attributes {
		given[a.Name] = true
	}
	for _, field := range stored.Attributes {
		written[field.Name] = true
	}
	// An attribute is renamed if a standard field has its name but cannot take its values, and split if it is too wide.
	for _, a := range cloud.Attributes {
		if name := "extra_" + a.Name; written[name] && !given[name] {
			lost = append(lost, flat.Renamed(a.Name, name))
		} else if name := a.Name + "_0"; written[name] && !given[name] {
			lost = append(lost, fmt.Sprintf("the shape of %.60q (now columns from %.60q on)", a.Name, name))
		}
	}
	return lost
}

// preview returns what a reader would learn from the header of a cloud's LAS file.
func preview(cloud *geom.Cloud) (*table.Table, error) {
	var start head
	if err := Write(&start, cloud); err != nil && len(start) < headBytes {
		return nil, err
	}
	return Open(table.Input{SectionReader: io.NewSectionReader(bytes.NewReader(start), 0, math.MaxInt64)})
}

// head keeps the start of a file, and then stops its writer.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	if len(*h) >= headBytes {
		return 0, io.ErrShortWrite
	}
	*h = append(*h, data...)
	return len(data), nil
}

// largestRounding passes over the last bits of a coordinate, which depend on how a decimal was turned into binary.
func largestRounding(cloud *geom.Cloud, lattice *geom.Georeference) (largest float64) {
	noise := 0x1p-51
	if _, single := cloud.Points.Data.([]float32); single {
		noise = 0x1p-25
	}
	box, _ := cloud.Bounds()
	for i := range cloud.Len() {
		p := cloud.Point(i)
		for axis := 0; axis < 3 && p.IsFinite(); axis++ {
			scale, offset := lattice.Scale[axis], lattice.Offset[axis]
			moved := math.Abs(float64(math.Round((p[axis]-offset)/scale)*scale) + offset - p[axis])
			if moved > max(noise*math.Abs(p[axis]), 0x1p-51*max(-box.Min[axis], box.Max[axis])) {
				largest = max(largest, moved)
			}
		}
	}
	return largest
}
