package gpu

import (
	"slices"
	"time"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// untimed is the stage of a pass that is no part of the caller's work.
const untimed = "-"

// clock holds a start and an end timestamp for each pass that has not been read yet.
type clock struct {
	stamps   wgpu.QuerySet
	resolved *block
	staging  slot
}

func (j *Job) timed() bool { return j.profile != nil && j.device.clock != nil }

func (j *Job) prepareClock() {
	d := j.device
	if j.profile == nil || d.clock != nil || !slices.Contains(d.Features, wgpu.FeatureTimestamps) {
		return
	}
	const count = 4 * maxCommands // the passes of one submission, and as many that wait to be read
	resolved := j.newBlock(wgpu.UsageQueryResolve|wgpu.UsageCopySrc|wgpu.UsageCopyDst, 8*count)
	staging := j.newBlock(d.download.usage, 8*count)
	if j.err == nil {
		d.clock = &clock{stamps: d.native.NewQuerySet(count), resolved: resolved, staging: slot{block: staging}}
	}
}

// readClock adds the time of the submitted passes to the profile. It resolves their timestamps only once they have
// ended, since Metal may give zeros before that.
func (j *Job) readClock() {
	d, stages := j.device, j.timedStages
	if j.timedStages = nil; len(stages) == 0 || j.Flush() != nil {
		return
	}
	size := 16 * int64(len(stages))
	resolve := command{kind: resolveCommand, dst: d.clock.resolved.native, size: size}
	if j.reach(Resolving) == ZeroClock {
		resolve.kind = clearCommand
	}
	j.record(resolve)
	j.record(command{kind: copyCommand, dst: d.clock.staging.native, src: resolve.dst, size: size})
	d.clock.staging.submission = j.submit()
	j.withMapped(&d.clock.staging, wgpu.MapRead, 0, size, func(data []byte) {
		ticks, period := reinterpret[int64](data), d.native.TimestampPeriod()
		if slices.Contains(ticks, 0) || slices.Contains(ticks, -1) { // Metal marks a failed sample with all ones
			j.profile.unclocked.Store(true)
		}
		for i, stage := range stages {
			j.profile.add(stage, time.Duration(float64(max(0, ticks[2*i+1]-ticks[2*i]))*period))
		}
	})
}
