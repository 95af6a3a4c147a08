package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run/failover"
)

type benchResult struct {
	op.Computed
	Workloads []workload.Report `json:"workloads"`
}

// benchFiles are the user's files that make workloads of their own.
type benchFiles struct{ scan, source, target, room string }

func (a *app) benchCommand() *cobra.Command {
	var inputFolder string
	var files benchFiles
	command := &cobra.Command{
		Use:   "bench [WORKLOAD...]",
		Short: "Time standard workloads and check their output",
		Long: "Time standard workloads and check their output.\n\n" +
			"  terrain-N     voxelize N points, such as terrain-10M\n" +
			"  downsample-N  thin terrain-N to the mean of each voxel\n" +
			"  frame         voxelize and thin one LiDAR sweep, as a data loader does\n" +
			"  frames        voxelize a batch of 64 LiDAR sweeps, with both caps\n" +
			"  unkind-N      voxelize terrain-N, then its points in one voxel, sorted, as float64 map coordinates, and with 60-bit keys\n" +
			"  grid-N        build the grid of terrain-N and cast 1080p rays into it\n" +
			"  viewer-N      serve terrain-N to a client on loopback: 720p hit maps, and new voxel sizes\n" +
			"  neighbors-N   index terrain-N and find each point's 16 nearest; then the same on a scanner's uneven cloud\n" +
			"  normals-N     the normals of terrain-N, from 30 neighbours\n" +
			"  denoise-N     its statistical outliers, from 20 neighbours\n" +
			"  cluster-N     its clusters, by DBSCAN\n" +
			"  torus         build the tree of 1M triangles; cast primary and random rays; signed distance on a 128³ lattice\n" +
			"  torus-rays    the same without signed distance\n" +
			"  slivers       the torus's build and rays, then the same on 1M long, thin triangles: side by side, and in a tangle\n" +
			"  occupancy     find the free and occupied space of a hall from 8 LiDAR scans\n" +
			"  split         signed distance to the torus on several devices (--device all), beside the best of them alone\n\n" +
			"The default is " + strings.Join(workload.Defaults, " ") + ".",
		RunE: job(func(ctx context.Context, names []string) (err error) {
			if (files.source == "") != (files.target == "") {
				return op.UsageError{Err: errors.New("--align-source and --align-target go together; give both")}
			}
			if len(names) == 0 && files == (benchFiles{}) {
				names = workload.Defaults
			}
			workloads := make([]workload.Workload, len(names))
			for i, name := range names {
				if workloads[i], err = workload.Parse(name); err != nil {
					return op.UsageError{Err: err}
				}
			}
			return a.runBench(ctx, workloads, files, inputFolder)
		}),
	}
	command.Flags().Func("save-input", "write each workload's input to `DIR`/WORKLOAD.npy or .npz, for a peer to read", into(&inputFolder, op.ParsePath))
	command.Flags().Func("scan", "also voxelize the points of `FILE`, beside terrain of as many; the default workloads are then skipped", into(&files.scan, op.ParsePath))
	command.Flags().Func("align-source", "also align the scan in `FILE` to that of --align-target; the default workloads are then skipped", into(&files.source, op.ParsePath))
	command.Flags().Func("align-target", "the `FILE` that --align-source is laid onto", into(&files.target, op.ParsePath))
	command.Flags().Func("room", "also fuse and mesh the frames in `DIR`: depth/, color/, a .log of poses and a camera's .json; the default workloads are then skipped", into(&files.room, op.ParsePath))
	return command
}

func (a *app) runBench(ctx context.Context, workloads []workload.Workload, files benchFiles, inputFolder string) error {
	choice, err := a.chooseDevice()
	if err != nil {
		return err
	}
	read := func(ctx context.Context) error {
		ofFiles, err := a.readFileWorkloads(ctx, files)
		workloads = append(workloads, ofFiles...)
		return err
	}
	return choice.With(ctx, read, func(device *failover.Device) error {
		ofReading := a.warnings
		return device.Run(ctx, func(dev *engine.Device, warnings []string) error {
			a.warnings = slices.Concat(ofReading, warnings) // without those of an attempt that failed
			return a.bench(ctx, dev, workloads, inputFolder)
		})
	})
}

func (a *app) readFileWorkloads(ctx context.Context, files benchFiles) (workloads []workload.Workload, err error) {
	if files.scan != "" {
		cloud, err := a.readBenchCloud(ctx, files.scan)
		if err != nil {
			return nil, err
		}
		scan, err := workload.Scan(cloud)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", files.scan, err)
		}
		workloads = append(workloads, scan)
	}
	if files.source != "" {
		source, err := a.readBenchCloud(ctx, files.source)
		if err != nil {
			return nil, err
		}
		target, err := a.readBenchCloud(ctx, files.target)
		if err != nil {
			return nil, err
		}
		workloads = append(workloads, workload.Align(source, target))
	}
	if files.room != "" {
		frames, err := a.readRoom(ctx, files.room)
		if err != nil {
			return nil, fmt.Errorf("--room: %w", err)
		}
		workloads = append(workloads, workload.Room(frames, workload.RoomFrames))
	}
	return workloads, nil
}

func (a *app) readBenchCloud(ctx context.Context, path string) (*geom.Cloud, error) {
	ctx, erase := a.withProgress(ctx)
	defer erase()
	var reader input.Reader
	_, cloud, err := reader.Cloud(ctx, input.Entry{Name: path}, input.Want{Bare: true, Later: workload.ScanBytes})
	if err = errors.Join(err, reader.Close()); err != nil {
		return nil, err
	}
	a.warnings = append(a.warnings, reader.Warnings...)
	if err := (memory.Need{Count: cloud.Len(), Each: workload.ScanBytes, What: "points", Remedy: memory.AtATime}).Check(a.hostMemory); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cloud, nil
}

func (a *app) bench(ctx context.Context, dev *engine.Device, workloads []workload.Workload, inputFolder string) error {
	var result benchResult
	var lines []string
	for _, w := range workloads {
		if err := w.Need().Check(a.hostMemory); err != nil {
			return fmt.Errorf("%s: %w", w.Name, err)
		}
		prepared := w.Prepare()
		if inputFolder != "" {
			if err := saveInput(ctx, inputFolder, w.Name, prepared.Input); err != nil {
				return fmt.Errorf("--save-input: %w", err)
			}
		}
		report, err := w.Run(ctx, dev, prepared)
		if err != nil {
			return err
		}
		result.Workloads = append(result.Workloads, report)
		lines = append(lines, describeReport(report)...)
	}
	result.Computed = a.computedOn(dev)
	result.Shares = nil // they would count the warm-up
	return a.report(result, strings.Join(append(lines, "Timed after warm-up on "+where(result.Computed)+"; every output was checked"), "\n"))
}

// saveInput writes one array as .npy, and several as .npz.
func saveInput(ctx context.Context, folder, name string, arrays []geom.NamedArray) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	if len(arrays) == 1 {
		return format.Write(ctx, filepath.Join(folder, name+".npy"), arrays[0].Array)
	}
	return format.Write(ctx, filepath.Join(folder, name+".npz"), arrays)
}

func describeReport(report workload.Report) []string {
	title := report.Name + ": " + op.Counted(report.Points, "point")
	if report.Voxels > 0 {
		title += ", " + op.Counted(report.Voxels, "voxel")
	}
	switch {
	case report.Viewer != nil:
		return describeViewer(title, report)
	case report.Split != nil:
		return describeSplit(report)
	case report.Triangles > 0:
		title = report.Name + ": " + op.Counted(report.Triangles, "triangle")
	case report.Rays > 0:
		title += fmt.Sprintf(", %s of %s", op.Counted(report.Hits, "hit"), op.Counted(report.Rays, "ray"))
	case report.Checksum != "":
		title += ", checksum " + report.Checksum
	}
	lines := []string{title}
	for _, timing := range report.Timings {
		count, unit := cmp.Or(timing.Count, report.Points), cmp.Or(timing.Unit, "points")
		row := func(name string, seconds float64) string {
			if unit == "frames" {
				return fmt.Sprintf("  %-24s %10.3f ms %10.1f frames/s", name, 1e3*seconds, float64(count)/seconds)
			}
			return fmt.Sprintf("  %-24s %10.3f ms %10.1f M%s/s", name, 1e3*seconds, float64(count)/seconds/1e6, unit)
		}
		line := row(strings.ReplaceAll(timing.Name, "_", " "), timing.Seconds)
		if found := timing.Outcome.Found; found > 0 {
			line += fmt.Sprintf(", %.1f%% %s", 100*float64(found)/float64(count), map[string]string{"rays": "hit", "points": "inside"}[unit])
		}
		if timing.Ratio > 0 {
			line += fmt.Sprintf(", %.2f times as long", timing.Ratio)
		}
		lines = append(lines, line)
		if timing.GPUSeconds() > 0 {
			lines = append(lines, row("  on the GPU", timing.GPUSeconds()))
		}
		lines = append(lines, describeStages(timing)...)
	}
	if report.WorkingBytesPerPoint > 0 {
		lines = append(lines, fmt.Sprintf("  %-24s %10.1f bytes a point, beyond input and output", "device memory", report.WorkingBytesPerPoint))
	}
	return append(lines, "")
}

func describeSplit(report workload.Report) []string {
	figures := report.Split
	lines := []string{
		fmt.Sprintf("%s: signed distance of %s to %s", report.Name, op.Counted(report.Points, "point"), op.Counted(report.Triangles, "triangle")),
		fmt.Sprintf("  %-24s %10.3f ms", figures.Best+" alone", 1e3*report.Timings[0].Seconds),
		fmt.Sprintf("  %-24s %10.3f ms, %.3f times as long", "together", 1e3*report.Timings[1].Seconds, figures.Ratio),
	}
	for _, member := range figures.Members {
		lines = append(lines, fmt.Sprintf("      %-20s %10.2f %% of the points; alone it does %.3f Mpoints/s", member.ID, 100*member.Share, member.PointsPerSecond/1e6))
	}
	return append(lines, "")
}

func describeViewer(title string, report workload.Report) []string {
	figures, hitMaps, firstLevel := report.Viewer, report.Timings[0], report.Timings[1]
	lines := []string{title, fmt.Sprintf("  %-24s %10.3f ms %10.1f a second, %.4f bytes a pixel",
		fmt.Sprintf("hit map, %dx%d", figures.Width, figures.Height), 1e3*hitMaps.Seconds, figures.HitMapsPerSecond, figures.BytesPerPixel)}
	lines = append(lines, describeStages(hitMaps)...)
	lines = append(lines, fmt.Sprintf("  %-24s %10.3f ms", "new size to first level", 1e3*figures.FirstLevelSeconds))
	return append(append(lines, describeStages(firstLevel)...), "")
}

func describeStages(timing workload.Timing) (lines []string) {
	for _, stage := range timing.Stages {
		lines = append(lines, fmt.Sprintf("      %-20s %10.3f ms", stage.Name, 1e3*stage.Seconds))
	}
	return lines
}
