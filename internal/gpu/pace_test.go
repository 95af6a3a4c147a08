package gpu

import (
	"io/fs"
	"testing"
	"time"

	"github.com/voxcast/voxcast/internal/shader"
	"github.com/voxcast/voxcast/wgsl"
)

func TestThePaceSettlesNearTheAimFromAnyGuess(t *testing.T) {
	for _, trueCost := range []time.Duration{20 * time.Nanosecond, 3 * time.Microsecond, 2 * time.Millisecond} {
		kernel := &cost{each: float64(firstGuess)}
		var took time.Duration
		for range 10 {
			var p pace
			workgroups := p.room(kernel)
			p.add(kernel, workgroups)
			took = time.Duration(workgroups)*trueCost + 100*time.Microsecond
			p.correct(took)
		}
		if took < submissionTime/2 || took > submissionTime*3/2 {
			t.Errorf("at %v a workgroup, a submission comes to %v", trueCost, took)
		}
	}
}

func TestALightSceneDoesNotSetThePaceOfAHeavyOne(t *testing.T) {
	const width, heavyCost = 256, 100 * time.Microsecond
	kernel, variant := Kernel{File: "cast_mesh"}, &pipeline{}
	d := &Device{width: width, walks: map[string]*cost{}, kernels: map[Kernel]*compiled{
		kernel: {source: &shader.Source{Arrays: []shader.Array{{Name: "nodes"}, {Name: "rays"}}}},
	}}
	// cast returns the longest submission of a job, and how many there were.
	cast := func(scene, workgroups int, trueCost time.Duration) (longest time.Duration, submissions int) {
		d.pool.jobs++
		rays := &Buffer{serial: 100 + d.pool.jobs}
		j := &Job{device: d, owned: map[*Buffer]bool{rays: false}}
		learned := j.costOf(kernel, variant, Arrays{"nodes": {serial: scene}, "rays": rays})
		for ; workgroups > 0; submissions++ {
			var p pace
			count := min(workgroups, p.room(learned))
			p.add(learned, count)
			p.correct(time.Duration(count) * trueCost)
			longest, workgroups = max(longest, time.Duration(count)*trueCost), workgroups-count
		}
		return longest, submissions
	}
	const frame = 1920 * 1080 / Threads
	cast(1, 1e6, 100*time.Nanosecond)
	if longest, _ := cast(2, 1e6, heavyCost); longest > submissionTime*3/2 {
		t.Errorf("a submission of the heavy scene took %v", longest)
	}
	if _, submissions := cast(1, frame, 100*time.Nanosecond); submissions != 1 {
		t.Errorf("a frame of the light scene took %d submissions", submissions)
	}
	if longest, _ := cast(1, 1e6, 3*time.Microsecond); longest > submissionTime {
		t.Errorf("a submission of heavier rays into the light scene took %v", longest)
	}
}

func TestEachWalkerIsAKernel(t *testing.T) {
	for _, name := range walkers {
		if _, err := fs.Stat(wgsl.Files, name+".wgsl"); err != nil {
			t.Error(err)
		}
	}
}
