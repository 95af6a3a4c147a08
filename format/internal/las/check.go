package las

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// So many evenly spread runs of so many bytes are held against the header's bounds.
const sampleRuns, sampleBytes = 64, 4096

// plainPoints returns a table of the point records of a file that is not compressed, and corrects their count.
func (r *reader) plainPoints() (*table.Table, error) {
	end := uint64(r.file.Size())
	if r.ExtendedRecords > 0 && r.ExtendedRecordsAt >= uint64(r.PointsAt) {
		end = min(r.ExtendedRecordsAt, end)
	}
	stride := uint64(r.PointBytes)
	if r.WaveformsAt >= uint64(r.PointsAt)+r.Count*stride {
		end = min(r.WaveformsAt, end)
	}
	room := int64(end) - int64(r.PointsAt)
	if err := table.CheckRoom(r.Count, "points", int(stride), room); err != nil {
		return nil, err
	}
	plain := io.NewSectionReader(r.file, int64(r.PointsAt), room)
	cloud := &table.Table{Start: table.StartAt(plain), Records: plain}
	if err := r.countSpare(cloud, plain); err != nil {
		return nil, err
	}
	run, count := max(1, sampleBytes/int64(stride)), int64(r.Count)
	step := max(run, (count-run)/(sampleRuns-1))
	var starts []int64
	for first := int64(0); first < count; first += step {
		starts = append(starts, int64(r.PointsAt)+first*int64(stride))
	}
	return cloud, r.checkBounds(cloud, starts, run, int64(r.PointsAt)+count*int64(stride))
}

// countSpare takes the records past the header's count for points if they fill the room exactly, and the first and
// the last of them lie where points may.
func (r *reader) countSpare(cloud *table.Table, plain *io.SectionReader) error {
	stride, counted := int64(r.PointBytes), int64(r.Count)
	spare := plain.Size()/stride - counted
	if spare <= 0 {
		return nil
	}
	arePoints, isPadding := plain.Size()%stride == 0, true
	for _, row := range []int64{counted, counted + spare - 1} {
		stored := make([]byte, stride)
		if _, err := plain.ReadAt(stored, row*stride); err != nil {
			return err
		}
		isZero := !slices.ContainsFunc(stored, func(b byte) bool { return b != 0 })
		arePoints, isPadding = arePoints && !isZero && !r.isFar(stored), isPadding && isZero
	}
	switch {
	case counted == 0 && !arePoints:
		return errors.New("the header counts no points, but data follows it; repair it with `lasinfo -repair` or export it again")
	case arePoints:
		r.Count += uint64(spare)
		cloud.Warnf("holds %d points, but its header counts %d; all are read", r.Count, counted)
	case !isPadding:
		cloud.Warnf("has room for %d more points than the %d that its header counts; those bytes do not look like points, and are left out", spare, counted)
	}
	return nil
}

// checkBounds holds the header's bounds against the records in some runs, and warns of one that lies far outside.
func (r *reader) checkBounds(cloud *table.Table, starts []int64, run, end int64) error {
	stride := int64(r.PointBytes)
	cloud.Claim = r.claim()
	storage := make([]byte, run*stride)
	for _, start := range starts {
		stored := storage[:min(run, max(0, end-start)/stride)*stride]
		if err := table.FillFrom(io.NewSectionReader(r.file, start, end-start))(stored); err != nil {
			return err
		}
		for point := range slices.Chunk(stored, int(stride)) {
			if cloud.Claim != nil && !r.liesIn(cloud.Claim.Box, point) {
				cloud.Claim.IsWrong = true
			}
			if r.isFar(point) {
				p := r.position(point)
				cloud.Warnf("has points far outside its header's bounds, such as %.10g,%.10g,%.10g; if it is an unfinished download or damaged, copy it again", p[0], p[1], p[2])
				return nil
			}
		}
	}
	return nil
}

func stepsOf(stored []byte) (steps geom.Vec3) {
	for axis := range steps {
		steps[axis] = float64(int32(binary.LittleEndian.Uint32(stored[4*axis:])))
	}
	return steps
}

func (r *reader) position(stored []byte) (p geom.Vec3) {
	for axis, step := range stepsOf(stored) {
		p[axis] = lattice{r.Scale[axis], r.Offset[axis]}.value(step)
	}
	return p
}

// isFar reports whether a point is further from the header's bounds than those are long.
// Some writers state none, and some state those of the stored integers.
func (r *reader) isFar(stored []byte) bool {
	p, steps := r.position(stored), stepsOf(stored)
	var length, beyond float64
	hasSteps := true
	for axis, b := range r.Bounds {
		length, beyond = max(length, b.Max-b.Min), max(beyond, max(b.Min-p[axis], p[axis]-b.Max)-math.Abs(r.Scale[axis]))
		hasSteps = hasSteps && steps[axis] >= b.Min && steps[axis] <= b.Max
	}
	return beyond > length && !hasSteps && r.Bounds != header{}.Bounds
}
