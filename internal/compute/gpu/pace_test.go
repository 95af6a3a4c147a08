package gpu

import (
	"testing"
	"time"

	"github.com/voxcast/voxcast/internal/compute/shader"
)

func TestThePaceSettlesNearTheAimFromAnyGuess(t *testing.T) {
	for _, trueCost := range []time.Duration{20 * time.Nanosecond, 3 * time.Microsecond, 2 * time.Millisecond} {
		kernel := &cost{each: float64(firstGuess)}
		var took time.Duration
		for range 10 {
			var p pace
			workgroups := p.room(kernel, 1)
			p.add(kernel, workgroups, 1)
			took = time.Duration(workgroups)*trueCost + 100*time.Microsecond
			p.correct(took)
		}
		if took < submissionTime/2 || took > submissionTime*3/2 {
			t.Errorf("at %v a workgroup, a submission comes to %v", trueCost, took)
		}
	}
}

// simulated is a GPU that runs simulatedWidth workgroups at once, in no real time.
type simulated struct {
	*Device
	variant *pipeline
}

const simulatedWidth = 256

var walker = Declare("trace/cast_mesh", Unbounded)

func newSimulated() simulated {
	return simulated{&Device{width: simulatedWidth, walks: map[string]*cost{}, kernels: map[Kernel]*compiled{
		walker: {source: &shader.Source{Arrays: []shader.Array{{Name: "nodes"}, {Name: "rays"}}}},
	}}, &pipeline{}}
}

// cast returns the longest submission of a job, and how many there were. TrueCost is that of a workgroup of load 1 on
// a full device.
func (d simulated) cast(scene, workgroups, load int, trueCost time.Duration) (longest time.Duration, submissions int) {
	d.pool.jobs++
	rays := &Buffer{serial: 100 + d.pool.jobs}
	j := &Job{device: d.Device, owned: map[*Buffer]bool{rays: false}}
	learned := j.costOf(walker, d.variant, Arrays{"nodes": {serial: scene}, "rays": rays})
	for ; workgroups > 0; submissions++ {
		var p pace
		count := min(workgroups, p.room(learned, load))
		took := time.Duration(max(count, simulatedWidth)*load) * trueCost
		p.add(learned, count, load)
		p.correct(took)
		longest, workgroups = max(longest, took), workgroups-count
	}
	return longest, submissions
}

func TestALightSceneDoesNotSetThePaceOfAHeavyOne(t *testing.T) {
	const frame = 1920 * 1080 / Threads
	d := newSimulated()
	d.cast(1, 1e6, 1, 100*time.Nanosecond)
	if longest, _ := d.cast(2, 1e6, 1, 100*time.Microsecond); longest > submissionTime*3/2 {
		t.Errorf("a submission of the heavy scene took %v", longest)
	}
	if _, submissions := d.cast(1, frame, 1, 100*time.Nanosecond); submissions != 1 {
		t.Errorf("a frame of the light scene took %d submissions", submissions)
	}
	if _, submissions := d.cast(1, Groups(frame, 8), 8, 100*time.Nanosecond); submissions != 1 {
		t.Errorf("as many rays, at 8 a thread, took %d submissions", submissions)
	}
	for _, load := range []int{1, 8} {
		d.cast(1, 1e6, load, 100*time.Nanosecond)
		if longest, _ := d.cast(1, 1e6, load, 3*time.Microsecond); longest > submissionTime {
			t.Errorf("a submission of heavier rays into the light scene, at %d a thread, took %v", load, longest)
		}
	}
}

func TestLoadedWorkgroupsKeepThePaceThatPlainOnesSet(t *testing.T) {
	d := newSimulated()
	d.cast(1, 1e5, 1, 10*time.Microsecond)
	if longest, _ := d.cast(1, 1e5, 8, 10*time.Microsecond); longest > submissionTime*3/2 {
		t.Errorf("a submission took %v", longest)
	}
}

func TestWalksThatOutlastTheAimStillFillTheDevice(t *testing.T) {
	const rounds = 20
	if _, submissions := newSimulated().cast(1, rounds*simulatedWidth, 1, 2*submissionTime/simulatedWidth); submissions != rounds {
		t.Errorf("%d rounds of workgroups took %d submissions", rounds, submissions)
	}
}
