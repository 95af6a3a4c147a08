package trace

import (
	"context"
	"math/rand/v2"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// Scan returns the cloud that one turn of a LiDAR would measure.
func (s *Scene) Scan(ctx context.Context, lidar geom.Lidar) (*geom.Cloud, error) {
	rays, options := FromLidar(lidar), CastOptions{Fields: FieldT | FieldGeometryIDs | FieldPrimitiveIDs}
	if lidar.MaxRange > 0 {
		options.TFar = &lidar.MaxRange
	}
	if (s.meshes != nil && s.meshes.HasColors) || s.hasColoredGrid {
		options.Fields |= FieldColors
	}
	if err := (memory.Need{Count: rays.count, Each: ScanBytes, What: "rays", Remedy: memory.Say("use fewer columns")}).Check(s.device.HostMemory); err != nil {
		return nil, err
	}
	hits, err := s.Cast(ctx, nil, rays, options)
	if err != nil {
		return nil, err
	}
	var (
		returns        = len(hits.T)
		points, ranges = make([]float64, 0, 3*returns), make([]float32, 0, returns)
		rings, columns = make([]uint16, 0, returns), make([]uint32, 0, returns)
		colors         = hits.Colors[:0]
		source         rand.PCG
		random         = rand.New(&source)
	)
	for i, t := range hits.T {
		if err := bvh.Interrupted(ctx, i); err != nil {
			return nil, err
		}
		if hits.GeometryIDs[i] == InvalidID {
			continue
		}
		measured := float64(t)
		if lidar.Noise > 0 { // seeded for each ray, so that its error does not depend on which others hit
			source.Seed(lidar.Seed, uint64(i+1)*0x9e3779b97f4a7c15)
			measured += lidar.Noise * random.NormFloat64()
		}
		if measured < lidar.MinRange || (lidar.MaxRange > 0 && measured > lidar.MaxRange) {
			continue
		}
		point := lidar.Pose.Position.Add(rays.sensor.ray(i).direction.Scale(measured))
		hits.GeometryIDs[len(ranges)], hits.PrimitiveIDs[len(ranges)] = hits.GeometryIDs[i], hits.PrimitiveIDs[i]
		points, ranges, colors = append(points, point[:]...), append(ranges, float32(measured)), append(colors, rowsIn(hits.Colors, 3, i, 1)...)
		rings, columns = append(rings, uint16(i/lidar.Columns)), append(columns, uint32(i%lidar.Columns))
	}
	cloud, n := geom.NewCloud(points), len(ranges)
	cloud.Colors, cloud.Viewpoint = colors, &geom.Viewpoint{Pose: lidar.Pose, Coordinates: geom.WorldCoordinates}
	cloud.Georeference = s.georeference
	cloud.Attributes = []geom.NamedArray{
		{Name: "ring", Array: geom.NewArray(rings, n)},
		{Name: "column", Array: geom.NewArray(columns, n)},
		{Name: "range", Array: geom.NewArray(ranges, n)},
		{Name: "geometry_ids", Array: geom.NewArray(hits.GeometryIDs[:n], n)},
		{Name: "primitive_ids", Array: geom.NewArray(hits.PrimitiveIDs[:n], n)},
	}
	return cloud, nil
}
