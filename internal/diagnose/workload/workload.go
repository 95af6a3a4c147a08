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

// Defaults names the workloads that run when none is chosen. The others take minutes without a GPU.
var Defaults = []string{"terrain-1M", "terrain-10M", "frames", "grid-10M"}

// Workload is a seeded input and the job that is timed on it.
type Workload struct {
	Name string
	// Prepare generates the input, the same each time.
	Prepare func() Job
}

// Job is a workload whose input has been generated.
type Job struct {
	// Input is what a peer needs to do the same work.
	Input []geom.NamedArray
	run   func(context.Context, *engine.Device) (Report, error)
}

// Report describes a run whose output passed its check.
type Report struct {
	Name      string `json:"name"`
	Points    int    `json:"points,omitempty"`
	Voxels    int    `json:"voxels,omitempty"`
	Triangles int    `json:"triangles,omitempty"`
	// Checksum covers voxelize's four outputs or occupancy's states, for comparison with another run's.
	Checksum string `json:"checksum,omitempty"`
	// WorkingBytesPerPoint is voxelize's peak GPU memory beyond its input and output.
	WorkingBytesPerPoint float64        `json:"working_bytes_per_point,omitempty"`
	Rays                 int            `json:"rays,omitempty"`
	Hits                 int            `json:"hits,omitempty"`
	Timings              []Timing       `json:"timings"`
	Viewer               *ViewerFigures `json:"viewer,omitempty"`
	Split                *SplitFigures  `json:"split,omitempty"`
}

var (
	sizedName = regexp.MustCompile(`^(terrain|downsample|unkind|grid|viewer|neighbors|normals|denoise|cluster)-(\d+)([kKmM]?)$`)
	suffixes  = map[string]int{"": 1, "k": 1e3, "K": 1e3, "m": 1e6, "M": 1e6}
)

// Parse returns the workload of a name.
func Parse(name string) (Workload, error) {
	switch name {
	case "frame":
		return Workload{name, func() Job { return cloudJob(frames(1), runFrame) }}, nil
	case "frames":
		return Workload{name, func() Job { return cloudJob(frames(frameCount), framesJob.run) }}, nil
	case "occupancy":
		return Workload{name, fullHall.job}, nil
	case "slivers":
		return Workload{name, fullTorus.sliversJob}, nil
	case "split":
		return Workload{name, fullSplit.job}, nil
	case "torus":
		return Workload{name, fullTorus.job}, nil
	case "torus-rays":
		return Workload{name, fullTorus.raysJob}, nil
	}
	parts := sizedName.FindStringSubmatch(name)
	if parts == nil {
		return Workload{}, fmt.Errorf("there is no workload %q; use terrain-N, downsample-N, unkind-N, grid-N, viewer-N, neighbors-N, normals-N, denoise-N, cluster-N, "+
			"frame, frames, torus, torus-rays, slivers, occupancy or split, with N such as 500k or 10M", name)
	}
	count, err := strconv.Atoi(parts[2])
	unit := suffixes[parts[3]]
	if err != nil || count < 1 || count > maxPoints/unit {
		return Workload{}, fmt.Errorf("workload %q: the number of points must be from 1 to %dM", name, maxPoints/suffixes["M"])
	}
	run := terrainJob.run
	switch parts[1] {
	case "downsample":
		run = runDownsample
	case "unkind":
		run = runUnkind
	case "grid":
		run = runGrid
	case "viewer":
		run = fullViewer.run
	case "neighbors":
		run = runNeighbors
	case "normals":
		run = runNormals
	case "denoise":
		run = runDenoise
	case "cluster":
		run = runCluster
	}
	return Workload{name, func() Job { return cloudJob(terrain(count*unit), run) }}, nil
}

func cloudJob(cloud *geom.Cloud, run func(context.Context, *engine.Device, *geom.Cloud) (Report, error)) Job {
	input := []geom.NamedArray{{Name: "points", Array: cloud.Points}}
	if cloud.RowSplits != nil {
		input = append(input, geom.NamedArray{Name: "row_splits", Array: geom.NewArray(cloud.RowSplits, len(cloud.RowSplits))})
	}
	return Job{input, func(ctx context.Context, dev *engine.Device) (Report, error) {
		report, err := run(ctx, dev, cloud)
		report.Points = cloud.Len()
		return report, err
	}}
}

// Run times a job that Prepare made. A wrong output is an error.
func (w Workload) Run(ctx context.Context, dev *engine.Device, job Job) (Report, error) {
	report, err := job.run(ctx, dev)
	if err != nil {
		return Report{}, fmt.Errorf("%s: %w", w.Name, err)
	}
	report.Name = w.Name
	return report, nil
}
