package gpu

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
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
	// unclocked is set once a timestamp was missing, after which the totals would mislead.
	unclocked atomic.Bool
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

// Stages returns the total of each stage, in order of first appearance, or none if the clock did not run.
func (p *Profile) Stages() []Stage {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.unclocked.Load() || !slices.ContainsFunc(p.stages, func(s Stage) bool { return s.Time > 0 }) {
		return nil
	}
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

func (p *Profile) addReadBack(size int64) {
	if p != nil {
		p.ReadBack.Add(size)
	}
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
