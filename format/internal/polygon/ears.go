package polygon

import (
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// maxConcaveCorners bounds the cost of ear clipping, which grows faster than the number of corners.
const maxConcaveCorners = 4096

type corner struct {
	index int64
	at    geom.Vec3 // relative to the face's first corner
}

// triangulate clips ears off a concave face, then cuts what is left into a fan.
func (b *Builder) triangulate(corners []int64) error {
	origin := b.vertices.Point(int(corners[0]))
	outline := b.outline[:0]
	var normal, previous geom.Vec3
	for _, index := range corners {
		at := b.vertices.Point(int(index)).Sub(origin)
		outline = append(outline, corner{index, at})
		normal, previous = normal.Add(previous.Cross(at)), at
	}
	b.outline = outline
	if !fanCovers(outline, normal) {
		if len(outline) > maxConcaveCorners {
			return fmt.Errorf("it is concave with %d corners, past the limit of %d; export triangles", len(outline), maxConcaveCorners)
		}
		outline = b.clipEars(outline, normal)
	}
	for i := 2; i < len(outline); i++ {
		b.add(outline[0].index, outline[i-1].index, outline[i].index)
	}
	return nil
}

// turn is positive if p, q and r run anticlockwise about normal.
func turn(p, q, r corner, normal geom.Vec3) float64 {
	return q.at.Sub(p.at).Cross(r.at.Sub(p.at)).Dot(normal)
}

// fanCovers reports whether no triangle of the fan from the first corner is flipped.
func fanCovers(outline []corner, normal geom.Vec3) bool {
	for i := 2; i < len(outline); i++ {
		if turn(outline[0], outline[i-1], outline[i], normal) < 0 {
			return false
		}
	}
	return true
}

// clipEars returns the last triangle, or more of an outline that crosses itself and so runs out of ears.
func (b *Builder) clipEars(outline []corner, normal geom.Vec3) []corner {
	for i, misses := 0, 0; len(outline) > 3 && misses < len(outline); i++ {
		n := len(outline)
		i %= n
		p, q, r := outline[(i+n-1)%n], outline[i], outline[(i+1)%n]
		inside := func(c corner) bool {
			return c.at != p.at && c.at != q.at && c.at != r.at &&
				turn(p, q, c, normal) >= 0 && turn(q, r, c, normal) >= 0 && turn(r, p, c, normal) >= 0
		}
		if bend := turn(p, q, r, normal); bend < 0 || (bend > 0 && slices.ContainsFunc(outline, inside)) {
			misses++
			continue
		}
		b.add(p.index, q.index, r.index)
		outline, misses = slices.Delete(outline, i, i+1), 0
	}
	return outline
}
