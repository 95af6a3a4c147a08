package main

import (
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func aboveGround(p geom.Vec3) float64 { return p[2] - ground(p[0]-offset[0], p[1]-offset[1]) }

// checkRoot requires points on the ground, in each part of a 4 by 4 board over the land.
func (c cloud) checkRoot(root *viewerclient.Node) error {
	reached := map[[2]int]bool{}
	for i := range root.Len() {
		p := root.Point(i)
		if height := aboveGround(p); !(height > -0.02 && height < 0.12) {
			return fmt.Errorf("the root's point %v lies %g above the ground", p, height)
		}
		reached[[2]int{min(3, int(4*(p[0]-offset[0])/c.side)), min(3, int(4*(p[1]-offset[1])/c.side))}] = true
	}
	if len(reached) != 16 {
		return fmt.Errorf("the root's %d points reach %d of 16 parts of the land", root.Len(), len(reached))
	}
	return nil
}

// checkHitMap requires that some of the picture shows voxels of the given size, and all of those the ground.
func (c cloud) checkHitMap(camera wire.Camera, shot viewerclient.HitMap, size float64) error {
	lens, err := geom.LookAt(camera.Eye, camera.Target, camera.Up, camera.FOV, camera.Width, camera.Height)
	if err != nil {
		return err
	}
	hits, toWorld := 0, lens.Unprojection()
	for i := 0; i < len(shot.Depth); i += 97 {
		if math.IsInf(float64(shot.Depth[i]), 1) {
			continue
		}
		p := camera.Eye.Add(toWorld.Apply(geom.Vec3{float64(i%shot.Width) + 0.5, float64(i/shot.Width) + 0.5, 1}).Scale(float64(shot.Depth[i])))
		if hits++; math.Abs(aboveGround(p)) > 2*size {
			return fmt.Errorf("pixel %d of the hit map lies %g above the ground, with voxels of %g", i, aboveGround(p), size)
		}
	}
	if hits*97 < len(shot.Depth)/20 {
		return errors.New("the hit map shows next to nothing")
	}
	return nil
}

// around yields the points whose y lies within a distance of the given one.
func (c cloud) around(y, distance float64) iter.Seq2[geom.Vec3, point] {
	return func(yield func(geom.Vec3, point) bool) {
		indexAt := func(y float64) int { return min(max(int((y-offset[1])/c.side*float64(c.points)), 0), c.points) }
		for index := indexAt(y - distance); index < indexAt(y+distance+scale); index++ {
			if p := c.point(index); !yield(geom.Vec3{p.position(0), p.position(1), p.position(2)}, p) {
				return
			}
		}
	}
}

// checkPick requires a real point in the cone around the camera's axis, with its own intensity.
func (c cloud) checkPick(camera wire.Camera, picked wire.Picked, isNearest bool) error {
	if picked.Hit == nil {
		return errors.New("nothing was picked")
	}
	axis, slope := camera.Target.Sub(camera.Eye).Unit(), pickRadius*2*math.Tan(camera.FOV*math.Pi/360)/float64(camera.Width)
	depthIn := func(p geom.Vec3, slope float64) float64 {
		if depth := p.Sub(camera.Eye).Dot(axis); p.Sub(camera.Eye).Cross(axis).Length() <= slope*depth {
			return depth
		}
		return math.Inf(1)
	}
	got, isReal, reach := depthIn(picked.Hit.Point, slope*(1+1e-6)), false, scale
	if isNearest {
		reach = 4 * slope * camera.Target.Sub(camera.Eye).Length()
	}
	for position, p := range c.around(picked.Hit.Point[1], reach) {
		if isNearest && depthIn(position, slope*(1-1e-6)) < got-1e-6 {
			return fmt.Errorf("%v was picked, but %v is nearer", picked.Hit.Point, position)
		}
		for _, a := range picked.Hit.Attributes {
			isReal = isReal || position.Sub(picked.Hit.Point).Length() < 1e-6 && a.Name == "intensity" && a.Value == float64(p.intensity)
		}
	}
	if !isReal || math.IsInf(got, 1) {
		return fmt.Errorf("%v with %v is none of the cone's points", picked.Hit.Point, picked.Hit.Attributes)
	}
	return nil
}
