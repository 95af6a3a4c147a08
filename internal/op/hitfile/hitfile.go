// Package hitfile names the arrays of the .npz files that hold hits, as Open3D does.
package hitfile

import (
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
)

// Fields returns those that Arrays needs of a cast.
func Fields(hasGrid bool) raycast.Fields {
	fields := raycast.FieldT | raycast.FieldGeometryIDs | raycast.FieldPrimitiveIDs | raycast.FieldPrimitiveUVs | raycast.FieldNormals
	if hasGrid {
		fields |= raycast.FieldVoxelIndex
	}
	return fields
}

// Arrays returns the members of a file of first hits.
func Arrays(hits *raycast.Hits, hasGrid bool) []geom.NamedArray {
	arrays := append([]geom.NamedArray{named("t_hit", hits.T, hits.Shape)},
		PrimitiveArrays(hits.Shape, hits.GeometryIDs, hits.PrimitiveIDs, hits.PrimitiveUVs, hits.Normals)...)
	if hasGrid {
		arrays = append(arrays, named("voxel_index", hits.VoxelIndex, hits.Shape, 3))
	}
	return arrays
}

// PrimitiveArrays are those that a first hit and a closest point have in common.
func PrimitiveArrays(shape []int, geometries, primitives []uint32, uvs, normals []float32) []geom.NamedArray {
	return []geom.NamedArray{
		named("geometry_ids", geometries, shape),
		named("primitive_ids", primitives, shape),
		named("primitive_uvs", uvs, shape, 2),
		named("primitive_normals", normals, shape, 3),
	}
}

func named[T geom.Element](name string, data []T, shape []int, width ...int) geom.NamedArray {
	return geom.NamedArray{Name: name, Array: geom.NewArray(data, slices.Concat(shape, width)...)}
}
