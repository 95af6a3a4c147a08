package numpy

import (
	"os"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// So many bytes of records are split into arrays before those are written, and one core splits taskBytes at a time.
const blockBytes, taskBytes = 16 << 20, 256 << 10

// structuralNames mean something other than an attribute to OpenArchive.
var structuralNames = []string{"points", "vertices", "triangles", "faces", "row_splits", "colors", metadataName}

// cloudWriter splits records into the arrays of an archive.
type cloudWriter struct {
	output.Input
	layout *record.Layout
	// stored is the schema with the archive's types, and names that are fit for files.
	stored *geom.Cloud
	// members are all of the archive's, and columns those that have a row for each point, by their numbers.
	members, columns []*member
	block            *geom.Cloud
	// waiting holds the records while their number, on which the arrays' places depend, is not known.
	waiting *os.File
}

// PlanArchive plans a .npz that OpenArchive reads as the same cloud or mesh.
func PlanArchive(in output.Input) (*output.Plan, error) {
	_, plan, err := newCloudWriter(in)
	return plan, err
}

// CloudArrays returns what the plan writes of a cloud, or of a mesh whose vertices it is.
func CloudArrays(cloud *geom.Cloud, mesh *geom.Mesh) ([]geom.NamedArray, error) {
	values := func(look func(*geom.Cloud)) error {
		look(cloud)
		return nil
	}
	w, _, err := newCloudWriter(output.Input{Schema: record.Make(cloud, 0), Len: cloud.Len(), Mesh: mesh, Values: values, Complete: true})
	if err != nil {
		return nil, err
	}
	arrays, columns, err := w.arrays()
	if err != nil {
		return nil, err
	}
	if arrays[columns[0]].Data = cloud.Points.Data; cloud.HasColor() {
		arrays[columns[1]].Data = cloud.Colors
	}
	for i, at := range columns[len(columns)-len(cloud.Attributes):] {
		switch a := cloud.Attributes[i]; {
		case a.NoData == nil || record.ElementType(arrays[at].Data).Kind() != 'f':
			arrays[at].Data = a.Data
		case record.ElementType(arrays[at].Data) == record.Float32:
			arrays[at].Data = record.Floats[float32](attribute.Values(a))
		default:
			arrays[at].Data = attribute.Values(a)
		}
	}
	return arrays, nil
}

func newCloudWriter(in output.Input) (*cloudWriter, *output.Plan, error) {
	missing, err := output.FindMissing(in)
	if err != nil {
		return nil, nil, err
	}
	w := &cloudWriter{Input: in, stored: record.Make(in.Schema, 0)}
	plan := &output.Plan{Missing: missing, Append: w.split, Finish: w.finish}
	if in.Len < 0 {
		plan.Append = w.keep
	}
	var taken flat.Names
	taken.Reserve(structuralNames...)
	floats := map[int]record.Slot{}
	for i, a := range in.Schema.Attributes {
		name := taken.Claim(flat.Replace(a.Name, func(r rune) bool { return strings.ContainsRune(`/\`, r) }))
		if w.stored.Attributes[i].Name = name; name != a.Name {
			plan.Lost = append(plan.Lost, flat.Renamed(a.Name, name))
		}
		if s, isMarked := missing.AsFloats(record.SlotOf(record.FirstAttribute+i, a.Array), a); isMarked {
			floats[s.Array], w.stored.Attributes[i].Data = s, s.Type.Make(0)
		}
	}
	w.layout, w.block = record.Plain(w.stored), w.stored
	for i, s := range w.layout.Slots {
		if float, isMarked := floats[s.Array]; isMarked {
			w.layout.Slots[i].Rounds = float.Rounds
			missing.Add(w.layout.Slots[i], *in.Schema.Attributes[s.Array-record.FirstAttribute].NoData)
		}
	}
	plan.Layout = w.layout
	return w, plan, nil
}

// arrays lists those of the archive. Columns are the indices of those that are made of records, and have no values yet.
func (w *cloudWriter) arrays() (arrays []geom.NamedArray, columns []int, err error) {
	add := func(name string, array geom.Array) int {
		arrays = append(arrays, geom.NamedArray{Name: name, Array: array})
		return len(arrays) - 1
	}
	empty := record.Arrays(record.WithArrays(w.stored, w.Len, func(_ int, own geom.Array) any { return own.Data }))
	if w.Mesh == nil {
		columns = append(columns, add("points", empty[record.Points]))
	} else {
		columns = append(columns, add("vertices", empty[record.Points]))
		add("triangles", geom.NewArray(w.Mesh.Triangles, w.Mesh.Len(), 3))
	}
	if splits := w.Schema.RowSplits; len(splits) > 0 {
		add("row_splits", geom.NewArray(splits, len(splits)))
	}
	if w.Schema.HasColor() {
		columns = append(columns, add("colors", geom.NewArray([]float32{}, w.Len, 3)))
	}
	for i, a := range w.stored.Attributes {
		columns = append(columns, add(a.Name, empty[record.FirstAttribute+i]))
	}
	text, err := encodeMetadata(w.Schema, w.stored.Attributes, w.Len)
	if text != nil {
		add(metadataName, geom.NewArray(text, len(text)))
	}
	return arrays, columns, err
}

// start places the arrays, unless that is done, and writes those that are not made of records.
func (w *cloudWriter) start(f *output.File) error {
	if w.members != nil {
		return nil
	}
	arrays, columns, err := w.arrays()
	if err != nil {
		return err
	}
	if w.members, err = placeMembers(arrays); err != nil {
		return err
	}
	for _, i := range columns {
		w.columns = append(w.columns, w.members[i])
	}
	return appendArrays(f, w.members, arrays)
}

func (w *cloudWriter) blockRows() int { return max(1, blockBytes/w.layout.Stride) }

func (w *cloudWriter) split(f *output.File, records []byte) error {
	if err := w.start(f); err != nil {
		return err
	}
	stride := w.layout.Stride
	for block := range slices.Chunk(records, w.blockRows()*stride) {
		rows := len(block) / stride
		if w.block.Len() < rows {
			w.block = record.Make(w.stored, rows)
		}
		arrays := record.Arrays(record.Cut(w.block, 0, rows))
		if err := parallel.For(f.Context(), rows, max(1, taskBytes/stride), func(_, start, end int) {
			w.layout.Decode(arrays, start, block[start*stride:end*stride])
		}); err != nil {
			return err
		}
		if !w.Schema.HasColor() {
			arrays = slices.Delete(arrays, record.Colors, record.Colors+1)
		}
		if err := parallel.Try(f.Context(), len(arrays), 1, func(i, _, _ int) error {
			return w.columns[i].append(f, record.Bytes(arrays[i].Data))
		}); err != nil {
			return err
		}
	}
	return nil
}

func (w *cloudWriter) keep(f *output.File, records []byte) (err error) {
	if w.waiting, err = f.Scratch(); err == nil {
		_, err = w.waiting.Write(records)
	}
	return err
}

// splitWaiting reads the records that were kept.
func (w *cloudWriter) splitWaiting(f *output.File) error {
	stride := w.layout.Stride
	storage := make([]byte, min(w.Len, w.blockRows())*stride)
	for row := 0; row < w.Len; row += w.blockRows() {
		records := storage[:min(w.Len-row, w.blockRows())*stride]
		if _, err := w.waiting.ReadAt(records, int64(row)*int64(stride)); err != nil {
			return err
		}
		if err := w.split(f, records); err != nil {
			return err
		}
	}
	return nil
}

func (w *cloudWriter) finish(f *output.File, rows int) error {
	if w.Len < 0 {
		w.Len = rows
		if err := w.splitWaiting(f); err != nil {
			return err
		}
	}
	if err := w.start(f); err != nil {
		return err
	}
	return closeArchive(f, w.members)
}
