package gpu

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// Stage is the time that the GPU spent on one named part of some work.
type Stage struct {
	Name string
	Time time.Duration
}

// Profile collects the memory that jobs take and, on a device with timestamps, stage times from the GPU's own clock.
type Profile struct {
	mutex  sync.Mutex
	stages []Stage
	blocks map[int]int64 // the size of each block that was lent, by serial
	// ReadBack counts the bytes that have been copied to the host.
	ReadBack atomic.Int64
}

type profileKey struct{}

// WithProfile returns a context whose jobs are timed. Timing adds waits, so it slows them a little.
func WithProfile(ctx context.Context) (context.Context, *Profile) {
	profile := &Profile{blocks: map[int]int64{}}
	return context.WithValue(ctx, profileKey{}, profile), profile
}

func profileOf(ctx context.Context) *Profile {
	profile, _ := ctx.Value(profileKey{}).(*Profile)
	return profile
}

// Stages returns the total of each stage, in order of first appearance.
func (p *Profile) Stages() []Stage {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.stages)
}

// Bytes returns the size of all blocks that the jobs allocated from, each counted once. That is their peak on a fresh
// device, since a freed block stays in the pool, where it serves only requests of its own size.
func (p *Profile) Bytes() (total int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, size := range p.blocks {
		total += size
	}
	return total
}

func (p *Profile) addBlock(b *block) {
	if p == nil || b == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.blocks[b.serial] = b.size
}

func (p *Profile) add(name string, took time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if at := slices.IndexFunc(p.stages, func(s Stage) bool { return s.Name == name }); at >= 0 {
		p.stages[at].Time += took
	} else {
		p.stages = append(p.stages, Stage{name, took})
	}
}

// clock holds a start and an end timestamp for each pass of one submission.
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
	const count = 2 * maxCommands
	resolved := j.newBlock(wgpu.UsageQueryResolve|wgpu.UsageCopySrc, 8*count)
	staging := j.newBlock(d.download.usage, 8*count)
	if j.err == nil {
		d.clock = &clock{stamps: d.native.NewQuerySet(count), resolved: resolved, staging: slot{block: staging}}
	}
}

func (c *clock) resolve(encoder wgpu.Encoder, count int) {
	encoder.Resolve(c.resolved.native, c.stamps, count)
	encoder.Copy(c.staging.native, 0, c.resolved.native, 0, 8*int64(count))
}

// readClock waits for a submission and adds the time of its passes to the profile.
func (j *Job) readClock(stages []string, submission uint64) {
	if len(stages) == 0 {
		return
	}
	d := j.device
	d.clock.staging.submission = submission
	j.withMapped(&d.clock.staging, wgpu.MapRead, 16*int64(len(stages)), func(data []byte) {
		ticks, period := reinterpret[int64](data), d.native.TimestampPeriod()
		for i, stage := range stages {
			j.profile.add(stage, time.Duration(float64(max(0, ticks[2*i+1]-ticks[2*i]))*period))
		}
	})
}
