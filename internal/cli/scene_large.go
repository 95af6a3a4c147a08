package cli

import (
	"context"
	"iter"
	"math/rand/v2"

	"github.com/voxcast/voxcast/geom"
)

// mostHeldPoints is how many points of a scene's clouds are read before the device is known. Others stay in their files.
var mostHeldPoints = 1 << 23

// largeCloud is a cloud that stays in its file.
type largeCloud struct {
	cloudFile
	points int
	// bounds is nil until a pass has found it.
	bounds *geom.Box
}

func (c *largeCloud) Len() int { return c.points }

func (c *largeCloud) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return withFileErrors(c.cloudFile.Pieces(ctx))
}

// outline returns a sample of the points with the corners of their box, by which a sensor is placed.
func (c *largeCloud) outline(ctx context.Context) (*geom.Mesh, error) {
	const sampleSize = 1 << 17
	random, step := rand.New(rand.NewPCG(1, 2)), 1+c.points/sampleSize
	box, next, frame := geom.EmptyBox(), 0, geom.WorldFrame
	var xyz []float64
	for piece, err := range c.Pieces(ctx) {
		if err != nil {
			return nil, err
		}
		if len(xyz) == 0 {
			frame = piece.Frame
		}
		for ; next < piece.Len(); next += 1 + random.IntN(2*step-1) {
			point := piece.Point(next)
			xyz = append(xyz, point[:]...)
		}
		own, _ := piece.Bounds()
		box, next = box.Union(own), next-piece.Len()
	}
	if !box.IsEmpty() {
		xyz, c.bounds = append(append(xyz, box.Min[:]...), box.Max[:]...), &box
	}
	outline := &geom.Mesh{Vertices: *geom.NewCloud(xyz)}
	outline.Vertices.Frame = frame
	return outline, nil
}

// origin returns the default origin of a grid if it is known, which saves a pass. C may be nil.
func (c *largeCloud) origin(size float64) *geom.Vec3 {
	if c == nil || c.bounds == nil {
		return nil
	}
	return new(c.bounds.Min.Sub(geom.Vec3{size / 2, size / 2, size / 2}))
}

// outlineLargeClouds gives each its outline among the meshes.
func (s sceneFiles) outlineLargeClouds(ctx context.Context) (err error) {
	for i, cloud := range s.large {
		if cloud != nil {
			if s.meshes[i], err = cloud.outline(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}
