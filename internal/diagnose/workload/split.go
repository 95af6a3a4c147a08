package workload

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/trace/schedule"
	"github.com/voxcast/voxcast/raycast"
)

// splitSize is signed distance to a torus, on a lattice that grows with the devices' speed, since short jobs are not shared.
type splitSize struct {
	around, across int // quads
	aim            time.Duration
	widest         int // lattice
	runs           int
}

var fullSplit = splitSize{around: fullTorus.around, across: fullTorus.across, aim: 1500 * time.Millisecond, widest: 384, runs: 5}

// SplitFigures compare several devices together with the best of them alone.
type SplitFigures struct {
	Members []MemberFigures `json:"members"`
	Best    string          `json:"best"`
	// Ratio is the time together over the time of Best alone.
	Ratio float64 `json:"ratio"`
}

// MemberFigures describe one of several devices.
type MemberFigures struct {
	ID string `json:"id"`
	// PointsPerSecond is its speed alone, on a smaller lattice.
	PointsPerSecond float64 `json:"points_per_second"`
	// Share is the fraction of the points that it answered in the timed runs together.
	Share float64 `json:"share"`
}

func (s splitSize) job() Job {
	mesh := Torus(s.around, s.across)
	return Job{Input: meshInput(mesh), run: func(ctx context.Context, dev *engine.Device) (Report, error) { return s.run(ctx, dev, mesh) }}
}

func timeLattice(ctx context.Context, scene *raycast.Scene, width int) (distances []float32, seconds float64, err error) {
	start := time.Now()
	distances, err = scene.SignedDistance(ctx, raycast.PointLattice(torusBox, [3]int{width, width, width}), raycast.SignOptions{})
	return distances, time.Since(start).Seconds(), err
}

// speedAlone times ever larger lattices, until one takes a tenth of the aim. The first only warms up.
func (s splitSize) speedAlone(ctx context.Context, member *engine.Device, mesh *geom.Mesh) (pointsPerSecond float64, err error) {
	scene, err := raycast.NewScene(ctx, member, mesh)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, scene.Close()) }()
	const narrowest = 8
	for width := narrowest; ; width += width / 2 {
		_, seconds, err := timeLattice(ctx, scene, width)
		if err != nil || (width > narrowest && (seconds > s.aim.Seconds()/10 || width > s.widest/2)) {
			return float64(width*width*width) / seconds, err
		}
	}
}

func (s splitSize) run(ctx context.Context, dev *engine.Device, mesh *geom.Mesh) (report Report, err error) {
	members := dev.Members()
	if len(members) < 2 {
		return report, fmt.Errorf("it compares several devices, but only %s is open; use --device all, or a list", dev.Info().ID)
	}
	figures, best := &SplitFigures{Members: make([]MemberFigures, len(members))}, 0
	for i, member := range members {
		figures.Members[i].ID = member.Info().ID
		if figures.Members[i].PointsPerSecond, err = s.speedAlone(ctx, member, mesh); err != nil {
			return report, fmt.Errorf("on %s: %w", member.Info().ID, err)
		}
		if figures.Members[i].PointsPerSecond > figures.Members[best].PointsPerSecond {
			best = i
		}
	}
	size := torusSize{around: s.around, across: s.across}
	size.lattice = min(max(int(math.Cbrt(figures.Members[best].PointsPerSecond*s.aim.Seconds())), 16), s.widest)

	var scenes [2]*raycast.Scene
	for i, device := range []*engine.Device{members[best], dev} {
		if scenes[i], err = raycast.NewScene(ctx, device, mesh); err != nil {
			return report, err
		}
		defer func() { err = errors.Join(err, scenes[i].Close()) }()
		if _, _, err := timeLattice(schedule.WithEveryone(ctx), scenes[i], size.lattice); err != nil {
			return report, err
		}
	}
	before := answered(members)
	if report.Timings, err = s.timeInTurns(ctx, scenes, mesh, size); err != nil {
		return report, err
	}
	for i, after := range answered(members) {
		figures.Members[i].Share = float64(after-before[i]) / float64(s.runs*report.Timings[1].Count)
	}
	figures.Best, figures.Ratio = figures.Members[best].ID, report.Timings[1].Seconds/report.Timings[0].Seconds
	report.Triangles, report.Points, report.Split = mesh.Len(), report.Timings[1].Count, figures
	return report, nil
}

func answered(members []*engine.Device) (counts []int64) {
	for _, member := range members {
		counts = append(counts, opaque.Unwrap(member).Answered.Load())
	}
	return counts
}

// timeInTurns alternates between the scenes, so that whatever else loads the machine slows both alike.
func (s splitSize) timeInTurns(ctx context.Context, scenes [2]*raycast.Scene, mesh *geom.Mesh, size torusSize) (_ []Timing, err error) {
	var (
		seconds   [2][]float64
		distances [2][]float32
	)
	for run := range 2 * s.runs {
		var took float64
		if distances[run%2], took, err = timeLattice(ctx, scenes[run%2], size.lattice); err != nil {
			return nil, err
		}
		seconds[run%2] = append(seconds[run%2], took)
	}
	timings := []Timing{{Name: "best_alone"}, {Name: "together"}}
	judge, points := newTorusJudge(mesh, size), size.latticePoints().Data.([]float32)
	for i := range timings {
		t := &timings[i]
		slices.Sort(seconds[i])
		t.Seconds, t.Runs, t.Count, t.Unit = seconds[i][s.runs/2], s.runs, len(distances[i]), "points"
		if t.Outcome, err = judge.checkDistances(points, distances[i]); err != nil {
			return nil, fmt.Errorf("wrong distances (%s): %w", t.Name, err)
		}
	}
	return timings, nil
}
