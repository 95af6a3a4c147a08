// Package workload generates the benchmark inputs, times the engine on them and checks what it returned.
package workload

import (
	"context"
	"fmt"
	"regexp"
	"strconv"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

// maxPoints keeps a mistyped count from exhausting the host's memory.
const maxPoints = 1_000_000_000

// Defaults names the workloads that run when none is chosen.
var Defaults = []string{"terrain-1M", "terrain-10M", "frames", "grid-10M"}

// Workload is a seeded input and the job that is timed on it.
type Workload struct {
	Name string
	// Input generates the points, the same ones each time.
	Input func() *geom.Cloud
	run   func(context.Context, *engine.Device, *geom.Cloud) (Report, error)
}

// Report describes a run whose output passed its check.
type Report struct {
	Name   string `json:"name"`
	Points int    `json:"points"`
	Voxels int    `json:"voxels"`
	// Checksum covers voxelize's four outputs, for comparison with a peer's.
	Checksum string   `json:"checksum,omitempty"`
	Rays     int      `json:"rays,omitempty"`
	Hits     int      `json:"hits,omitempty"`
	Timings  []Timing `json:"timings"`
}

var (
	sizedName = regexp.MustCompile(`^(terrain|grid)-(\d+)([kKmM]?)$`)
	suffixes  = map[string]int{"": 1, "k": 1e3, "K": 1e3, "m": 1e6, "M": 1e6}
)

// Parse returns the workload called terrain-N, grid-N or frames.
func Parse(name string) (Workload, error) {
	if name == "frames" {
		return Workload{Name: name, Input: func() *geom.Cloud { return frames(frameCount) }, run: framesJob.run}, nil
	}
	parts := sizedName.FindStringSubmatch(name)
	if parts == nil {
		return Workload{}, fmt.Errorf("there is no workload %q; use terrain-N, grid-N or frames, with N such as 500k or 10M", name)
	}
	count, err := strconv.Atoi(parts[2])
	unit := suffixes[parts[3]]
	if err != nil || count < 1 || count > maxPoints/unit {
		return Workload{}, fmt.Errorf("workload %q: the number of points must be from 1 to %dM", name, maxPoints/suffixes["M"])
	}
	workload := Workload{Name: name, Input: func() *geom.Cloud { return terrain(count * unit) }, run: terrainJob.run}
	if parts[1] == "grid" {
		workload.run = runGrid
	}
	return workload, nil
}

// Run times the workload on input, which Input made. A wrong output is an error.
func (w Workload) Run(ctx context.Context, dev *engine.Device, input *geom.Cloud) (Report, error) {
	report, err := w.run(ctx, dev, input)
	if err != nil {
		return Report{}, fmt.Errorf("%s: %w", w.Name, err)
	}
	report.Name, report.Points = w.Name, input.Len()
	return report, nil
}
