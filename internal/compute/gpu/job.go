package gpu

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

const maxCommands = 256 // in one submission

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
	timedStages []string // of the passes whose timestamps have not been read
	pace        pace
	ahead       []*Buffer // for the next read
	fetched     fetched
	running     bool // something was submitted and not waited for
}

// recording is the work of the next submission.
type recording struct {
	commands   []command
	arena      []byte
	arenaStart int    // what lies before it belongs to earlier submissions
	numbered   uint32 // how many serial numbers it takes
	staged     *slot  // that of its upload, if it has one
}

func (r recording) emptied() recording {
	return recording{commands: r.commands[:0], arena: r.arena[:0]}
}

// next returns the recording that follows r in its job.
func (r recording) next() recording {
	if len(r.arena) > keptBytes {
		return r.emptied()
	}
	return recording{commands: r.commands[:0], arena: r.arena, arenaStart: len(r.arena)}
}

type commandKind int

const (
	dispatchCommand commandKind = iota
	copyCommand
	clearCommand
	resolveCommand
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
	if err := d.unusable(); err != nil {
		return err
	}
	d.freed.recycle()
	j := &Job{ctx: ctx, device: d, err: ctx.Err(), owned: map[*Buffer]bool{}, profile: profileOf(ctx), mishaps: mishapsOf(ctx)}
	j.recording = d.lastRecording
	succeeded := false
	defer func() { j.finish(succeeded) }()
	j.catchUp()
	d.upload.next, d.download.next = 0, 0 // so that small jobs keep to one block each way
	if d.arena.block == nil {
		d.arena.block = j.newBlock(wgpu.UsageUniform|wgpu.UsageCopySrc|wgpu.UsageCopyDst, arenaBytes)
	}
	j.prepareSerials()
	j.prepareClock()
	j.fail(work(j))
	if j.timed() {
		j.submit()
		j.readClock()
	}
	succeeded = j.Flush() == nil
	return j.err
}

func (j *Job) finish(succeeded bool) {
	d := j.device
	if j.running && !d.waiter.behind {
		j.await(0, d.native.Poll)
	}
	for b, keep := range j.owned {
		if !keep || !succeeded {
			b.recycle()
		}
	}
	d.lastRecording = j.emptied()
	d.pool.jobs++
	d.pool.restartIdleTime()
	if d.waiter.behind {
		return
	}
	d.trim(idleJobs)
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
	if j.device.serials != nil && len(j.commands) > 0 && !j.sharesPass(&j.commands[len(j.commands)-1], &c) {
		j.numberPass()
	}
	j.commands, j.fetched = append(j.commands, c), fetched{}
	if len(j.commands) >= maxCommands || len(j.arena) > arenaBytes-2*inlineBytes {
		j.fail(j.Flush())
	}
}

// Flush runs the recorded work and waits for it.
func (j *Job) Flush() error {
	j.submit()
	if j.running && j.err == nil {
		j.wait(0, j.device.native.Poll)
		j.running = false
	}
	j.checkSerials()
	return j.err
}

// Start lets the device begin the recorded work, while the host records more.
func (j *Job) Start() { j.submit() }

// submit encodes, checks and submits the recorded work in one step, and returns the index of the submission.
// Submitting faulty commands, or any to a lost device, would abort; creating an encoder is what reveals a loss.
func (j *Job) submit() (submission uint64) {
	d := j.device
	j.numberSubmission()
	work := j.recording
	j.recording = work.next()
	if j.fail(j.ctx.Err()); j.err != nil || len(work.commands) == 0 {
		return 0
	}
	if d.software && j.running { // its driver would wait inside the submit, without a limit
		if j.await(0, d.native.Poll); j.err != nil {
			return 0
		}
	}
	finished := j.encode(j.reach(Submitting).spared(work.commands))
	defer finished.Release()
	d.writeArena(work)
	if j.fail(d.takeFault()); j.err != nil {
		d.arena.holds = nil
		return 0
	}
	j.pace.start()
	submission = d.native.Submit(finished)
	j.running = true
	if d.serials != nil {
		d.serials.sent += work.numbered
	}
	if len(j.timedStages) > maxCommands {
		j.readClock()
	}
	return submission
}

func (j *Job) encode(commands []command) wgpu.CommandBuffer {
	encoder := j.device.native.NewEncoder()
	for i := 0; i < len(commands); {
		switch first := commands[i]; first.kind {
		case copyCommand:
			encoder.Copy(first.dst, first.dstOffset, first.src, first.srcOffset, first.size)
			i++
		case clearCommand:
			encoder.Clear(first.dst, first.size)
			i++
		case resolveCommand:
			encoder.Resolve(first.dst, j.device.clock.stamps, int(first.size/8))
			i++
		case dispatchCommand:
			var stamps wgpu.QuerySet
			if j.timed() && first.stage != untimed {
				stamps, j.timedStages = j.device.clock.stamps, append(j.timedStages, first.stage)
			}
			pass := encoder.BeginPass(stamps, 2*(len(j.timedStages)-1))
			for ; i < len(commands) && j.sharesPass(&first, &commands[i]); i++ {
				c := &commands[i]
				pass.Dispatch(c.pipeline.native, c.group, c.offsets[:], c.workgroups)
			}
			pass.End()
		}
	}
	return encoder.Finish()
}

// sharesPass reports whether a command belongs to the same pass as a dispatch before it.
func (j *Job) sharesPass(dispatch, c *command) bool {
	return c.kind == dispatchCommand && (c.stage == dispatch.stage || !j.timed())
}
