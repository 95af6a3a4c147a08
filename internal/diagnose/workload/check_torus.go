package workload

import (
	"cmp"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/raycast"
)

const (
	// slack is how far a float32 answer may lie from the true one, on a torus about 4 across.
	slack = 1e-5
	// searchEvery picks the queries for which the whole mesh is searched. It is prime, so that they cover all columns.
	searchEvery = 61
)

// patch is a rectangle of the torus's quads in a box and a sphere: a search tree that owes nothing to the engine's.
type patch struct {
	box       geom.Box
	center    geom.Vec3
	radius    float64
	halves    []patch
	triangles []oracle.Triangle
}

type torusJudge struct {
	mesh *geom.Mesh
	root patch
	// chord bounds the gap between the mesh and the smooth surface.
	chord float64
}

func newTorusJudge(mesh *geom.Mesh, size torusSize) *torusJudge {
	var split func(i, j, rows, columns int) (patch, geom.Box)
	split = func(i, j, rows, columns int) (p patch, box geom.Box) {
		box = geom.EmptyBox()
		add := func(half patch, bounds geom.Box) { p.halves, box = append(p.halves, half), box.Union(bounds) }
		switch {
		case rows*columns <= 4:
			for k := range 2 * rows * columns {
				t := oracle.TriangleOf(mesh, 2*((i+k/2/columns)*size.across+j+k/2%columns)+k%2)
				p.triangles, box = append(p.triangles, t), box.Extend(t[0]).Extend(t[1]).Extend(t[2])
			}
		case columns == 1 || (rows > 1 && (size.isTangle || 2*rows*size.across > columns*size.around)): // the ring is about twice as long as the tube is round
			add(split(i, j, rows/2, columns))
			add(split(i+rows/2, j, rows-rows/2, columns))
		default:
			add(split(i, j, rows, columns/2))
			add(split(i, j+columns/2, rows, columns-columns/2))
		}
		p.box, p.center, p.radius = box, box.Center(), box.Size().Length()/2
		return p, box
	}
	root, _ := split(0, 0, size.around, size.across)
	return &torusJudge{mesh: mesh, root: root, chord: 250 / float64(size.across*size.across)}
}

// least returns the lowest value among the triangles of the patches that are near.
func (p *patch) least(near func(*patch) bool, value func(oracle.Triangle) float64) float64 {
	lowest := math.Inf(1)
	if near(p) {
		for i := range p.halves {
			lowest = min(lowest, p.halves[i].least(near, value))
		}
		for _, triangle := range p.triangles {
			lowest = min(lowest, value(triangle))
		}
	}
	return lowest
}

// checkHits requires every hit to lie on the triangle that it names, at its uv and with its normal, and the searched
// rays to pass through no triangle before their hit.
func (j *torusJudge) checkHits(rays []float32, hits *raycast.Hits) (Outcome, error) {
	n := len(rays) / 6
	if len(hits.T) != n || len(hits.GeometryIDs) != n || len(hits.PrimitiveIDs) != n || len(hits.PrimitiveUVs) != 2*n || len(hits.Normals) != 3*n {
		return Outcome{}, fmt.Errorf("the outputs do not have the lengths that %d rays need", n)
	}
	return summarize(hits.T, func(t float32) bool { return t <= math.MaxFloat32 }), checkEach(n, func(i int) error {
		origin, direction, t := oracle.Vec(rays[6*i:]), oracle.Vec(rays[6*i+3:]), float64(hits.T[i])
		id, u, v, normal := hits.PrimitiveIDs[i], float64(hits.PrimitiveUVs[2*i]), float64(hits.PrimitiveUVs[2*i+1]), oracle.Vec(hits.Normals[3*i:])
		switch {
		case math.IsInf(t, 1):
			if hits.GeometryIDs[i]&id != raycast.InvalidID || u != 0 || v != 0 || normal != (geom.Vec3{}) {
				return fmt.Errorf("ray %d misses, but its other outputs are those of a hit", i)
			}
		case hits.GeometryIDs[i] != 0 || id >= uint32(j.mesh.Len()):
			return fmt.Errorf("ray %d hits triangle %d of geometry %d, which does not exist", i, id, hits.GeometryIDs[i])
		default:
			triangle, point := oracle.TriangleOf(j.mesh, int(id)), origin.Add(direction.Scale(t))
			// A grazing ray's uv is ill-conditioned along the ray, so only the error across it counts.
			across := triangle.At(u, v).Sub(point).Cross(direction.Unit()).Length()
			if !(t >= 0 && triangle.Distance(point) <= slack && across <= slack && normal.Sub(triangle.Normal()).Length() <= 1e-3) {
				return fmt.Errorf("ray %d: t = %g, uv (%g, %g) and normal %v do not fit triangle %d", i, t, u, v, normal, id)
			}
		}
		if i%searchEvery == 0 && j.firstClearHit(origin, direction) < t-10*slack {
			return fmt.Errorf("ray %d passes through a triangle before t = %g", i, t)
		}
		return nil
	})
}

// firstClearHit passes over triangles that the ray only just meets.
func (j *torusJudge) firstClearHit(origin, direction geom.Vec3) float64 {
	meets := func(p *patch) bool {
		enter, leave := crossing(p.box, origin, direction)
		return !(enter > leave+slack) // NaN, for a ray in a face's plane, counts as meeting
	}
	return j.root.least(meets, func(t oracle.Triangle) float64 {
		if at, clearance := t.Meet(origin, direction); at > 10*slack && clearance > slack {
			return at
		}
		return math.Inf(1)
	})
}

// checkDistances requires every value to have the sign of the way to the smooth surface from the middle of the tube,
// and to be no longer than that way. The searched points must have their exact distance.
func (j *torusJudge) checkDistances(xyz, distances []float32) (Outcome, error) {
	if 3*len(distances) != len(xyz) {
		return Outcome{}, fmt.Errorf("%d answers for %d points", len(distances), len(xyz)/3)
	}
	// A lattice past the standard one gets no more searches than that.
	const standard = 1 << 21
	every := searchEvery * (len(distances)/standard | 1)
	return summarize(distances, func(d float32) bool { return d < 0 }), checkEach(len(distances), func(i int) error {
		p, got := oracle.Vec(xyz[3*i:]), float64(distances[i])
		outwards, length := math.Hypot(p[0], p[1])-1, math.Abs(got)
		gap := math.Hypot(outwards, p[2]) - tubeRadius(math.Atan2(p[1], p[0]), math.Atan2(p[2], outwards))
		if !(length <= math.Abs(gap)+j.chord) || (math.Abs(gap) > j.chord && gap*got <= 0) {
			return fmt.Errorf("point %v has distance %g, but is %g from the surface along the tube's radius", p, got, gap)
		}
		if i%every != 0 {
			return nil
		}
		nearest := j.root.least(func(q *patch) bool { return q.center.Sub(p).Length() <= q.radius+length+slack },
			func(t oracle.Triangle) float64 { return t.Distance(p) })
		if math.Abs(nearest-length) > slack {
			return fmt.Errorf("point %v has distance %g, which is not that of the nearest triangle", p, got)
		}
		return nil
	})
}

// checkEach runs check on all cores, and returns the error of the lowest index that has one.
func checkEach(n int, check func(i int) error) error {
	const block = 4096
	errs := make([]error, parallel.Blocks(n, block))
	parallel.Do(len(errs), func(b int) {
		for i := b * block; i < min(n, (b+1)*block) && errs[b] == nil; i++ {
			errs[b] = check(i)
		}
	})
	return cmp.Or(errs...)
}

func summarize(values []float32, found func(float32) bool) (outcome Outcome) {
	for _, value := range values {
		if found(value) {
			outcome.Found++
		}
		if length := math.Abs(float64(value)); length <= math.MaxFloat32 {
			outcome.Sum += length
		}
	}
	return outcome
}
