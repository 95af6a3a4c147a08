package pointindex

import (
	"cmp"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Region reports whether a box, with its sides, may hold points that are wanted. For a box of one point it is exact.
type Region = record.Region

// InBox returns the region of a box.
func InBox(box geom.Box) Region {
	return func(other geom.Box) bool {
		for axis := range 3 {
			if !(other.Min[axis] <= box.Max[axis] && other.Max[axis] >= box.Min[axis]) {
				return false
			}
		}
		return true
	}
}

// Cone is the points ahead of Apex that lie within Radius + Slope × depth of its axis. Without a Slope it is a cylinder.
type Cone struct {
	// Direction has length 1.
	Apex, Direction geom.Vec3
	Radius, Slope   float64
}

// Depth returns how far ahead of the apex a point lies, and whether it is in the cone.
func (c Cone) Depth(p geom.Vec3) (depth float64, isInside bool) {
	// A pick calls this for each point, and sums of arrays would not stay in registers.
	x, y, z := p[0]-c.Apex[0], p[1]-c.Apex[1], p[2]-c.Apex[2]
	depth = x*c.Direction[0] + y*c.Direction[1] + z*c.Direction[2]
	x, y, z = x-depth*c.Direction[0], y-depth*c.Direction[1], z-depth*c.Direction[2]
	most := c.Radius + c.Slope*depth
	return depth, depth >= 0 && x*x+y*y+z*z <= most*most && most <= math.MaxFloat32
}

// depths returns the least and the greatest in a box.
func (c Cone) depths(box geom.Box) (least, greatest float64) {
	for axis, step := range c.Direction {
		if step != 0 {
			low, high := (box.Min[axis]-c.Apex[axis])*step, (box.Max[axis]-c.Apex[axis])*step
			least, greatest = least+min(low, high), greatest+max(low, high)
		}
	}
	return least, greatest
}

// Meets is the cone's Region. It follows the axis through the box, which is widened by the cone's greatest radius there.
func (c Cone) Meets(box geom.Box) bool {
	if box.Min == box.Max {
		_, isInside := c.Depth(box.Min)
		return isInside
	}
	enter, leave := c.depths(box)
	enter = max(enter, 0)
	radius := c.Radius + c.Slope*leave
	for axis, step := range c.Direction {
		low, high := box.Min[axis]-c.Apex[axis]-radius, box.Max[axis]-c.Apex[axis]+radius
		if step != 0 {
			enter, leave = max(enter, min(low/step, high/step)), min(leave, max(low/step, high/step))
		} else if low > 0 || high < 0 {
			return false
		}
	}
	return !(enter > leave)
}

// Found is a node that has points, none of which has a smaller depth than Depth.
type Found struct {
	Key   Key
	Depth float64
}

// Along returns the nodes that may have points in a cone, front to back. So a search for the nearest can end at the first
// whose Depth is past its best. Further regions, such as a clip box, narrow them.
func (t *Tree) Along(cone Cone, within ...Region) (found []Found) {
	t.visit(Key{}, append([]Region{cone.Meets}, within...), func(key Key, box geom.Box) {
		depth, _ := cone.depths(box)
		found = append(found, Found{key, max(0, depth)})
	})
	slices.SortStableFunc(found, func(a, b Found) int { return cmp.Compare(a.Depth, b.Depth) })
	return found
}

// In returns the nodes that may have points in a region, each before those below it.
func (t *Tree) In(region Region) (keys []Key) {
	t.visit(Key{}, []Region{region}, func(key Key, _ geom.Box) { keys = append(keys, key) })
	return keys
}

func (t *Tree) visit(key Key, regions []Region, use func(Key, geom.Box)) {
	count, exists := t.count(key)
	if !exists {
		return
	}
	meets := func(box geom.Box) bool {
		return !slices.ContainsFunc(regions, func(region Region) bool { return !region(box) })
	}
	if key.Level == 0 {
		if count > 0 {
			use(key, record.Everywhere) // It has the strays.
		}
	} else {
		cube, slack := t.cube(key), t.stores[0].slack
		if !meets(geom.Box{Min: cube.Min.Sub(geom.Vec3{slack, slack, slack}), Max: cube.Max.Add(geom.Vec3{slack, slack, slack})}) {
			return
		}
		own := geom.EmptyBox()
		for _, s := range t.stores {
			if n, has := s.nodes[key]; has {
				own = own.Union(n.box)
			}
		}
		if count > 0 && meets(own) {
			use(key, own)
		}
	}
	for octant := 0; octant < 8 && key.Level < deepestLevel; octant++ {
		t.visit(key.Child(octant), regions, use)
	}
}
