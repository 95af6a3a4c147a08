package cli

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
)

// A lattice may have as many points as a cube of this side. A closest point takes 14 times the memory of a distance.
const maxResolution, maxClosestResolution = 1024, 512

// latticeFlags holds zero values for the flags that were not given.
type latticeFlags struct {
	counts   [3]int
	min, max *geom.Vec3
}

// lattice says where the points are: that of index (i,j,k) is Origin + Spacing × (i,j,k).
type lattice struct {
	Origin  geom.Vec3 `json:"origin"`
	Spacing geom.Vec3 `json:"spacing"`
}

func (l *latticeFlags) register(flags *pflag.FlagSet) {
	flags.Func("resolution", "ask about a lattice over the scene, with `N` (or NX,NY,NZ) points along each axis", into(&l.counts, parseResolution))
	flags.Func("min", "the lattice's first point `X,Y,Z` (default: a little outside the scene)", into(&l.min, optional(parseVec3)))
	flags.Func("max", "the lattice's last point `X,Y,Z`", into(&l.max, optional(parseVec3)))
}

func parseResolution(text string) (counts [3]int, err error) {
	parts := strings.Split(text, ",")
	for axis := range counts {
		counts[axis], err = strconv.Atoi(strings.TrimSpace(parts[axis%len(parts)]))
		if err != nil || counts[axis] < 1 || (len(parts) != 1 && len(parts) != 3) {
			return counts, errors.New("give a whole number above 0, or three with commas between them")
		}
	}
	return counts, nil
}

func (l latticeFlags) check(query string) error {
	side := float64(maxResolution)
	if query == "closest" {
		side = maxClosestResolution
	}
	if points := float64(l.counts[0]) * float64(l.counts[1]) * float64(l.counts[2]); points > side*side*side {
		return usagef("--resolution gives %.3g points, and the limit for --query %s is those of --resolution %g; lower it, or do the scene in parts with --min and --max",
			points, query, side)
	}
	return checkRange(l.min, l.max)
}

// over places the lattice. Its margin keeps the outermost points off the surface, where they would have no sure sign.
func (l latticeFlags) over(scene geom.Box) (raycast.Points, *lattice) {
	const marginShare = 0.05
	if scene.IsEmpty() {
		scene = geom.Box{}
	}
	size := scene.Size()
	margin := geom.Vec3{1, 1, 1}.Scale(cmp.Or(marginShare*slices.Max(size[:]), 1))
	box := geom.Box{Min: valueOr(l.min, scene.Min.Sub(margin)), Max: valueOr(l.max, scene.Max.Add(margin))}
	placed := &lattice{Origin: box.Center()}
	for axis, count := range l.counts {
		if count > 1 {
			placed.Origin[axis], placed.Spacing[axis] = box.Min[axis], box.Size()[axis]/float64(count-1)
		}
	}
	return raycast.PointLattice(box, l.counts), placed
}

// arrays returns none for a nil lattice.
func (l *lattice) arrays() []geom.NamedArray {
	if l == nil {
		return nil
	}
	return []geom.NamedArray{named("origin", l.Origin[:], 3), named("spacing", l.Spacing[:], 3)}
}
