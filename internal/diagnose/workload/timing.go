package workload

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

const (
	minRuns, maxRuns = 3, 25
	timeBudget       = 2 * time.Second
)

var warmUp = 200 * time.Millisecond

// Timing is the median wall time of a job, after warm-up.
type Timing struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
	Runs    int     `json:"runs"`
	// Count is how many of Unit a run handles, where those are not the workload's points.
	Count   int     `json:"count,omitempty"`
	Unit    string  `json:"unit,omitempty"`
	Outcome Outcome `json:"outcome,omitzero"`
	// Transformation is an alignment's result, in 4 rows.
	Transformation [][4]float64 `json:"transformation,omitempty"`
	// Ratio is an unkind case's time over that of the ordinary workload of its size.
	Ratio float64 `json:"ratio,omitempty"`
	// Stages come from one more run, because taking timestamps slows the job down.
	Stages []Stage `json:"stages,omitempty"`
	// DeviceBytes is the most GPU memory that that run took, with its output and without a resident input.
	DeviceBytes int64 `json:"-"`
}

// Outcome sums up the answers to a query, for comparison with a peer's.
type Outcome struct {
	// Found counts the rays that hit, or the points that are inside or are left.
	Found int `json:"found"`
	// Sum adds up the hits' t, distances, coordinates, the sizes of normals' components, clusters' ids, or triangles' areas.
	Sum float64 `json:"sum"`
}

// Stage is the time that one step took on the GPU, or in the viewer's server.
type Stage struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// GPUSeconds returns the sum of the stages' times.
func (t Timing) GPUSeconds() (total float64) {
	for _, stage := range t.Stages {
		total += stage.Seconds
	}
	return total
}

func (t Timing) beside(ordinary Timing, name string) Timing {
	t.Name, t.Ratio = name, t.Seconds/ordinary.Seconds
	return t
}

// measure times job and returns the output of its last timed run. Every other output goes to release, off the clock.
func measure[T any](ctx context.Context, name string, job func(context.Context) (T, error), release func(T) error) (output T, timing Timing, err error) {
	discardRun := func(ctx context.Context) error {
		output, err := job(ctx)
		if err != nil {
			return err
		}
		return release(output)
	}
	// Otherwise the garbage of making the input, or of the last check, is collected while the clock runs.
	runtime.GC()
	// The first run compiles shaders, so it does not count towards the warm-up.
	err = discardRun(ctx)
	for start := time.Now(); err == nil && time.Since(start) < warmUp; {
		err = discardRun(ctx)
	}
	if err != nil {
		return output, timing, err
	}
	profiled, profile := gpu.WithProfile(ctx)
	if err := discardRun(profiled); err != nil {
		return output, timing, err
	}
	timing.Name, timing.DeviceBytes = name, profile.Bytes()
	for _, stage := range profile.Stages() {
		timing.Stages = append(timing.Stages, Stage{stage.Name, stage.Time.Seconds()})
	}

	var seconds []float64
	for start := time.Now(); ; {
		before := time.Now()
		if output, err = job(ctx); err != nil {
			return output, timing, err
		}
		seconds = append(seconds, time.Since(before).Seconds())
		if timing.Runs = len(seconds); timing.Runs == maxRuns || (timing.Runs >= minRuns && time.Since(start) > timeBudget) {
			slices.Sort(seconds)
			timing.Seconds = seconds[timing.Runs/2]
			return output, timing, nil
		}
		if err := release(output); err != nil {
			return output, timing, err
		}
	}
}

// leaveToGC releases an output that lives on the host.
func leaveToGC[T any](T) error { return nil }
