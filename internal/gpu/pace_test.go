package gpu

import (
	"testing"
	"time"
)

func TestThePaceSettlesNearTheAimFromAnyGuess(t *testing.T) {
	for _, trueCost := range []time.Duration{20 * time.Nanosecond, 3 * time.Microsecond, 2 * time.Millisecond} {
		kernel := &pipeline{cost: float64(softwareGuess)}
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
