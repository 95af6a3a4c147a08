package op

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/raycast"
)

// A lattice may have as many points as a cube of this side, which one query takes.
const maxResolution = 812

// latticeOptions holds zero values for the flags that were not given.
type latticeOptions struct {
	Counts resolution `flag:"resolution" help:"measure from a regular lattice over the scene, with {N} (or NX,NY,NZ) points along each axis"`
	Min    *geom.Vec3 `flag:"min" help:"the lattice's lower corner {X,Y,Z} (default: outside the scene by 5% of its longest side)"`
	Max    *geom.Vec3 `flag:"max" help:"the lattice's upper corner {X,Y,Z}, which goes with --min"`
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

// lower is the remedy for a lattice of more than so many points. It keeps the shape as far as it can.
func (r resolution) lower(most int) string {
	for r.points() > float64(max(most, 1)) {
		longest := slices.Max(r[:])
		for axis, count := range r {
			if count > 1 {
				r[axis] = min(count, longest-1, int(math.Round(float64(count)*0.99)))
			}
		}
	}
	counts := fmt.Sprint(r[0])
	if r != (resolution{r[0], r[0], r[0]}) {
		counts = fmt.Sprintf("%d,%d,%d", r[0], r[1], r[2])
	}
	return "use --resolution " + counts + " (for more detail, on a part of the scene, with --min and --max)"
}

// answerBytes is what the host takes for one point of each query, with the arrays that are written.
var answerBytes = map[string]int{"distance": 4, "signed": 4, "occupancy": 9, "closest": trace.ClosestBytes + 12}

// fieldKinds has the queries whose answers on a lattice can go on to mesh.
var fieldKinds = map[string]geom.FieldKind{"signed": geom.SignedField, "distance": geom.UnsignedField, "occupancy": geom.OccupancyField}

func (o *distanceOptions) givesField() bool {
	_, hasKind := fieldKinds[o.Query]
	return hasKind && o.Lattice != latticeOptions{}
}

// checkRoom comes after the scene is built, so that its advice counts only on what that has left.
func (o *distanceOptions) checkRoom(job *Job) error {
	const most = maxResolution * maxResolution * maxResolution
	if counts := o.Lattice.Counts; counts.points() > most {
		fitting := int(memory.Spare(job.room())) / answerBytes[o.Query]
		return Usagef("--resolution gives %.3g points, and the limit is those of --resolution %d; %s", counts.points(), maxResolution, counts.lower(min(most, fitting)))
	}
	need := memory.Need{Count: product(o.points.Shape()), Each: answerBytes[o.Query], What: "points", Remedy: memory.AtATime}
	if o.placed != nil {
		need.Remedy = o.Lattice.Counts.lower
	}
	return job.fit(need)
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
