package gpu

import (
	"context"
	"time"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

const (
	maxCommands = 256 // in one submission
	arenaBytes  = 256 << 10
	// spinTime is how long a wait polls before it sleeps. Waking can take half a millisecond.
	spinTime = 10 * time.Millisecond
)

// Job is a sequence of work with the device to itself. Its methods record commands as data, which run in order once
// a result is needed. After the first error they do nothing, and Flush, the reads and Run return that error.
type Job struct {
	ctx        context.Context
	device     *Device
	err        error
	owned      map[*Buffer]bool // true for those to keep
	profile    *Profile
	mishaps    func(*Device, Step) Mishap
	stage      string
	roundSizes bool

	recording
	pace    pace
	running bool // something was submitted and not waited for
}

// recording is the work of the next submission.
type recording struct {
	commands []command
	arena    []byte
}

type commandKind int

const (
	dispatchCommand commandKind = iota
	copyCommand
	clearCommand
)

type command struct {
	kind commandKind

	stage      string
	pipeline   *pipeline
	group      wgpu.BindGroup
	offsets    [2]uint32 // of the uniforms in the arena
	workgroups int

	dst, src                   wgpu.Buffer
	dstOffset, srcOffset, size int64
}

// Run waits for its turn, calls work, and returns once all that work recorded is done.
// Work must not call Run.
func (d *Device) Run(ctx context.Context, work func(*Job) error) error {
	select {
	case d.turn <- struct{}{}:
		defer d.endTurn()
	case <-ctx.Done():
		return ctx.Err()
	}
	if d.unusable != nil {
		return d.unusable
	}
	d.freed.recycle()
	j := &Job{ctx: ctx, device: d, err: ctx.Err(), owned: map[*Buffer]bool{}, profile: profileOf(ctx), mishaps: mishapsOf(ctx)}
	j.recording = d.lastRecording
	succeeded := false
	defer func() { j.finish(succeeded) }()
	if d.arena == nil {
		d.arena = j.newBlock(wgpu.UsageUniform|wgpu.UsageCopySrc|wgpu.UsageCopyDst, arenaBytes)
	}
	j.prepareClock()
	j.fail(work(j))
	succeeded = j.Flush() == nil
	return j.err
}

func (j *Job) finish(succeeded bool) {
	d := j.device
	if j.running {
		d.native.Wait(0)
	}
	for b, keep := range j.owned {
		if !keep || !succeeded {
			b.recycle()
		}
	}
	d.lastRecording = recording{j.commands[:0], j.arena[:0]}
	d.pool.jobs++
	d.trim(idleJobs)
	d.pool.restartIdleTime()
	d.keepPrograms(maxPrograms)
	if len(d.groups) > maxGroups {
		d.dropGroups()
	}
	if len(d.walks) > maxWalks {
		clear(d.walks)
	}
}

// Stage names the work that follows, for profiles.
func (j *Job) Stage(name string) { j.stage = name }

func (j *Job) fail(err error) {
	if j.err == nil {
		j.err = err
	}
}

// record adds a command, and then makes sure that the next one and its share of the arena will fit.
func (j *Job) record(c command) {
	j.commands = append(j.commands, c)
	if len(j.commands) >= maxCommands || len(j.arena) > arenaBytes-2*inlineBytes {
		j.fail(j.Flush())
	}
}

// stash puts data in the arena, where a uniform may be bound to it, and returns its offset.
func (j *Job) stash(data []byte) uint32 {
	offset := roundUp(int64(len(j.arena)), int64(j.device.Limits.UniformAlignment))
	j.arena = append(append(j.arena, make([]byte, int(offset)-len(j.arena))...), data...)
	return uint32(offset)
}

// Flush runs the recorded work and waits for it.
func (j *Job) Flush() error {
	j.submit()
	if j.running && j.err == nil {
		j.wait(0, j.device.native.Poll)
		j.running = false
	}
	return j.err
}

// Start lets the device begin the recorded work, while the host records more.
func (j *Job) Start() { j.submit() }

// submit encodes, checks and submits the recorded work in one step, and returns the index of the submission.
// Submitting faulty commands, or any to a lost device, would abort; creating an encoder is what reveals a loss.
func (j *Job) submit() (submission uint64) {
	d := j.device
	commands, arena := j.commands, j.arena
	j.commands, j.arena = j.commands[:0], j.arena[:0]
	if j.fail(j.ctx.Err()); j.err != nil || len(commands) == 0 {
		return 0
	}
	j.reach(Submitting)
	encoder := d.native.NewEncoder()
	stages := j.encode(encoder, commands)
	finished := encoder.Finish()
	defer finished.Release()
	if len(arena) > 0 {
		d.native.Write(d.arena.native, arena)
	}
	if j.fail(d.takeFault()); j.err != nil {
		return 0
	}
	j.pace.start()
	submission = d.native.Submit(finished)
	j.running = true
	j.readClock(stages, submission)
	return submission
}

// encode returns the stage of each pass that it timed.
func (j *Job) encode(encoder wgpu.Encoder, commands []command) (stages []string) {
	timed := j.timed()
	for i := 0; i < len(commands); {
		switch first := commands[i]; first.kind {
		case copyCommand:
			encoder.Copy(first.dst, first.dstOffset, first.src, first.srcOffset, first.size)
			i++
		case clearCommand:
			encoder.Clear(first.dst, first.size)
			i++
		case dispatchCommand:
			var stamps wgpu.QuerySet
			if timed {
				stamps, stages = j.device.clock.stamps, append(stages, first.stage)
			}
			pass := encoder.BeginPass(stamps, 2*(len(stages)-1))
			for ; i < len(commands) && commands[i].kind == dispatchCommand && (!timed || commands[i].stage == first.stage); i++ {
				c := &commands[i]
				pass.Dispatch(c.pipeline.native, c.group, c.offsets[:], c.workgroups)
			}
			pass.End()
		}
	}
	if len(stages) > 0 {
		j.device.clock.resolve(encoder, 2*len(stages))
	}
	return stages
}

// wait blocks until done, which polls, reports true. A software device needs the core that spinning would take.
func (j *Job) wait(submission uint64, done func() bool) {
	d := j.device
	j.reach(Waiting)
	for start := time.Now(); !done() && d.unusable == nil; {
		if d.software || time.Since(start) > spinTime {
			d.native.Wait(submission)
		}
	}
	j.pace.learn()
	j.fail(d.takeFault())
}
