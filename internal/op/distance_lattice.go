package op

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
)

// A lattice may have as many points as a cube of this side. A closest point takes 14 times the memory of a distance.
const maxResolution, maxClosestResolution = 1024, 512

// latticeOptions holds zero values for the flags that were not given.
type latticeOptions struct {
	Counts resolution `flag:"resolution" help:"ask about a lattice over the scene, with {N} (or NX,NY,NZ) points along each axis"`
	Min    *geom.Vec3 `flag:"min" help:"the lattice's first point {X,Y,Z} (default: a little outside the scene)"`
	Max    *geom.Vec3 `flag:"max" help:"the lattice's last point {X,Y,Z}"`
}

type resolution [3]int

func (r resolution) points() float64 { return float64(r[0]) * float64(r[1]) * float64(r[2]) }

// lattice says where the points are: that of index (i,j,k) is Origin + Spacing × (i,j,k).
type lattice struct {
	Origin  geom.Vec3 `json:"origin"`
	Spacing geom.Vec3 `json:"spacing"`
}

func (r *resolution) UnmarshalText(text []byte) (err error) {
	parts := strings.Split(string(text), ",")
	for axis := range r {
		r[axis], err = strconv.Atoi(strings.TrimSpace(parts[axis%len(parts)]))
		if err != nil || r[axis] < 1 || (len(parts) != 1 && len(parts) != 3) {
			return errors.New("give a whole number above 0, or three with commas between them")
		}
	}
	return nil
}

func (l latticeOptions) check(query string) error {
	side := float64(maxResolution)
	if query == "closest" {
		side = maxClosestResolution
	}
	if points := l.Counts.points(); points > side*side*side {
		return Usagef("--resolution gives %.3g points, and the limit for --query %s is those of --resolution %g; lower it, or do the scene in parts with --min and --max",
			points, query, side)
	}
	return checkRange(l.Min, l.Max)
}

// over places the lattice. Its margin keeps the outermost points off the surface, where they would have no sure sign.
func (l latticeOptions) over(scene geom.Box) (raycast.Points, *lattice) {
	const marginShare = 0.05
	if scene.IsEmpty() {
		scene = geom.Box{}
	}
	size := scene.Size()
	margin := geom.Vec3{1, 1, 1}.Scale(cmp.Or(marginShare*slices.Max(size[:]), 1))
	box := geom.Box{Min: valueOr(l.Min, scene.Min.Sub(margin)), Max: valueOr(l.Max, scene.Max.Add(margin))}
	placed := &lattice{Origin: box.Center()}
	for axis, count := range l.Counts {
		if count > 1 {
			placed.Origin[axis], placed.Spacing[axis] = box.Min[axis], box.Size()[axis]/float64(count-1)
		}
	}
	return raycast.PointLattice(box, l.Counts), placed
}

// arrays returns none for a nil lattice.
func (l *lattice) arrays() []geom.NamedArray {
	if l == nil {
		return nil
	}
	return []geom.NamedArray{named("origin", l.Origin[:], 3), named("spacing", l.Spacing[:], 3)}
}
