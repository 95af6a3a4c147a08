package gpu

import "bytes"

const (
	arenaBytes = 256 << 10
	// A job's submissions lie side by side in the arena, up to keptBytes. The same job then finds them all in place.
	keptBytes = 16 << 10
)

// arena holds the uniforms and small uploads of a submission.
type arena struct {
	*block
	holds []byte // what is known to lie at its start
}

// stash puts data in the arena, where a uniform may be bound to it, and returns its offset.
func (j *Job) stash(data []byte) uint32 {
	offset := roundUp(int64(len(j.arena)), int64(j.device.Limits.UniformAlignment))
	j.arena = append(append(j.arena, make([]byte, int(offset)-len(j.arena))...), data...)
	return uint32(offset)
}

// writeArena sends what a recording has stashed, unless it is there already. A write costs as much as several dispatches.
func (d *Device) writeArena(work recording) {
	a, stashed := &d.arena, work.arena[work.arenaStart:]
	if len(a.holds) >= len(work.arena) && bytes.Equal(a.holds[work.arenaStart:len(work.arena)], stashed) || len(stashed) == 0 {
		return
	}
	d.native.Write(a.native, int64(work.arenaStart), stashed)
	a.holds = append(a.holds[:0], work.arena...)
}
