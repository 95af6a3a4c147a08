package gpu

import "slices"

// fetched is what lies in staging without having been asked for. Any further command outdates it.
type fetched struct {
	slot  *slot
	parts []loadedPart
}

// ReadAhead lets whole buffers travel with the next read, if they are small. It is for outputs whose lengths that read
// will tell: one that follows it at once then needs no round trip.
func (j *Job) ReadAhead(buffers ...*Buffer) { j.ahead = buffers }

func (j *Job) addAhead(l *load) {
	buffers, size := j.ahead, l.size
	j.ahead = nil
	for _, b := range buffers {
		size += b.size
	}
	if size > min(tripBytes, j.device.chunkBytes()) {
		return
	}
	for _, b := range buffers {
		for p := range j.parts(b, 0, b.size, b.size) {
			l.add(p, nil)
		}
	}
}

// readFetched serves the readbacks and reports true if all of them were read ahead.
func (j *Job) readFetched(readbacks []Readback) bool {
	if len(j.fetched.parts) == 0 {
		return false
	}
	var l load
	for _, r := range readbacks {
		for p := range j.parts(r.src, r.offset, r.size, r.size) {
			at := slices.IndexFunc(j.fetched.parts, func(whole loadedPart) bool { return whole.block == p.block })
			if at < 0 {
				return false
			}
			start := j.fetched.parts[at].start + p.offset
			l.parts, l.size = append(l.parts, loadedPart{p, start, r.use}), max(l.size, start+p.size)
		}
	}
	if l.size > 0 {
		j.drain(j.fetched.slot, l)
	}
	return true
}
