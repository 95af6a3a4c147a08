package gpu

import "github.com/voxcast/voxcast/internal/compute/parallel"

// Spread has the cores share pieces of the host's work, which take microseconds each.
func (j *Job) Spread(pieces int, work func(piece int)) { j.device.spread(pieces, work) }

// UploadMade returns a new buffer of count values, of which fill makes each range in staging memory, on several cores.
// That memory may be slow to read.
func UploadMade[T float32 | uint32](j *Job, count int, fill func(values []T, first int)) *Buffer {
	const piece = pieceBytes / 4
	b := j.Alloc(4 * count)
	j.Write(b, 0, 4*count, func(at int, staged []byte) error {
		values := reinterpret[T](staged)
		j.Spread(parallel.Blocks(len(values), piece), func(i int) { fill(values[i*piece:min(len(values), (i+1)*piece)], at/4+i*piece) })
		return nil
	})
	return b
}
