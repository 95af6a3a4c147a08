// Package frames pairs the frames of a moving sensor with their poses and colour images, and decodes depth frames.
package frames

import (
	"cmp"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

const (
	// NearSeconds is how far in time a pose or a colour image may lie from the frame that takes it, as in TUM's own tools.
	NearSeconds = 0.02
	// gapSeconds is the longest time between two poses across which a frame's is interpolated.
	gapSeconds = 0.25
)

// timestamp matches a name that is a number with a fraction, or that holds a time since 1970. Other numbers count frames.
var timestamp = regexp.MustCompile(`^([0-9]+\.[0-9]+)$|(?:^|[^0-9])([1-9][0-9]{9}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?)(?:$|[^0-9])`)

// Times returns the seconds in the entries' names, or nil unless each has a time of its own.
func Times(entries []input.Entry) []float64 {
	times := make([]float64, len(entries))
	for i, entry := range entries {
		match := timestamp.FindStringSubmatch(stem(entry.Name))
		if match == nil {
			return nil
		}
		time, err := strconv.ParseFloat(match[1]+match[2], 64)
		if err != nil {
			return nil
		}
		times[i] = Seconds(time)
	}
	if len(times) > 1 && slices.Min(times) == slices.Max(times) { // That is the time of the recording.
		return nil
	}
	return times
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), input.Extension(path)) }

// Seconds takes a time since 1970 in seconds, milliseconds, microseconds or nanoseconds.
func Seconds(time float64) float64 {
	for range 3 {
		if time > 1e11 {
			time /= 1000
		}
	}
	return time
}

// A timeline holds times in their order, each with the index that it had.
type timeline []moment

type moment struct {
	seconds float64
	index   int
}

func newTimeline(times []float64) timeline {
	line := make(timeline, len(times))
	for i, time := range times {
		line[i] = moment{Seconds(time), i}
	}
	slices.SortStableFunc(line, func(a, b moment) int { return cmp.Compare(a.seconds, b.seconds) })
	return line
}

// around returns the moments on each side of a time. Beyond the line, both are its end.
func (line timeline) around(seconds float64) (before, after moment) {
	at, isExact := slices.BinarySearchFunc(line, seconds, func(m moment, seconds float64) int { return cmp.Compare(m.seconds, seconds) })
	if isExact {
		return line[at], line[at]
	}
	return line[max(at-1, 0)], line[min(at, len(line)-1)]
}

// nearest returns the index of the nearest time, or -1 if that is not near.
func (line timeline) nearest(seconds float64) int {
	best, after := line.around(seconds)
	if after.seconds-seconds < seconds-best.seconds {
		best = after
	}
	if math.Abs(best.seconds-seconds) > NearSeconds {
		return -1
	}
	return best.index
}

// PosesAt returns the pose at each time, or nil where the trajectory has none near it.
func PosesAt(trajectory geom.Trajectory, times []float64) []*geom.Pose {
	line, poses := newTimeline(trajectory.Times), make([]*geom.Pose, len(times))
	for i, seconds := range times {
		before, after := line.around(seconds)
		if gap := after.seconds - before.seconds; gap > 0 && gap <= gapSeconds {
			poses[i] = new(trajectory.Poses[before.index].Toward(trajectory.Poses[after.index], (seconds-before.seconds)/gap))
		} else if nearest := line.nearest(seconds); nearest >= 0 {
			poses[i] = &trajectory.Poses[nearest]
		}
	}
	return poses
}
