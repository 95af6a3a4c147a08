package trace

import (
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// InvalidID is the geometry and primitive id of a ray that hit nothing.
const InvalidID uint32 = 0xFFFFFFFF

// Fields is a set of the arrays of Hits.
type Fields uint

// Each field chooses the array of Hits with its name. Join them with |.
const (
	FieldT Fields = 1 << iota
	FieldGeometryIDs
	FieldPrimitiveIDs
	FieldPrimitiveUVs
	FieldNormals
	FieldVoxelIndex
	FieldColors
)

const (
	residentFields = FieldT | FieldGeometryIDs | FieldPrimitiveIDs | FieldPrimitiveUVs | FieldNormals
	knownFields    = residentFields | FieldVoxelIndex | FieldColors
)

func (f Fields) check() error {
	if f&^knownFields != 0 {
		return fmt.Errorf("there are no fields %#x; join the Field constants with |", uint(f&^knownFields))
	}
	return nil
}

// Hits holds the nearest hit of each ray. Arrays that were not asked for are nil.
type Hits struct {
	Shape        []int
	T            []float32
	GeometryIDs  []uint32
	PrimitiveIDs []uint32
	PrimitiveUVs []float32
	Normals      []float32
	VoxelIndex   []int32
	Colors       []float32
	Sun, Sky     []float32
}

func newHits(previous *Hits, rays Rays, fields Fields, withLight bool) *Hits {
	count := rays.count
	hits := &Hits{
		Shape:        rays.Shape(),
		T:            makeField(previous.T, fields, FieldT, count),
		GeometryIDs:  makeField(previous.GeometryIDs, fields, FieldGeometryIDs, count),
		PrimitiveIDs: makeField(previous.PrimitiveIDs, fields, FieldPrimitiveIDs, count),
		PrimitiveUVs: makeField(previous.PrimitiveUVs, fields, FieldPrimitiveUVs, 2*count),
		Normals:      makeField(previous.Normals, fields, FieldNormals, 3*count),
		VoxelIndex:   makeField(previous.VoxelIndex, fields, FieldVoxelIndex, 3*count),
		Colors:       makeField(previous.Colors, fields, FieldColors, 3*count),
	}
	if withLight {
		hits.Sun, hits.Sky = parallel.Reuse(previous.Sun, count), parallel.Reuse(previous.Sky, count)
	}
	return hits
}

// in returns where a tile's hits go.
func (h *Hits) in(t *tile) *Hits {
	return &Hits{
		T: output(t, h.T, 1), GeometryIDs: output(t, h.GeometryIDs, 1), PrimitiveIDs: output(t, h.PrimitiveIDs, 1),
		PrimitiveUVs: output(t, h.PrimitiveUVs, 2), Normals: output(t, h.Normals, 3), VoxelIndex: output(t, h.VoxelIndex, 3),
		Colors: output(t, h.Colors, 3), Sun: output(t, h.Sun, 1), Sky: output(t, h.Sky, 1),
	}
}

func makeField[E any](previous []E, fields, field Fields, length int) []E {
	if fields != 0 && fields&field == 0 {
		return nil
	}
	return parallel.Reuse(previous, length)
}

// rowsIn returns count rows of a field from first on, or nil if the field was not asked for.
func rowsIn[E any](field []E, width, first, count int) []E {
	if field == nil {
		return nil
	}
	return field[width*first : width*(first+count)]
}
