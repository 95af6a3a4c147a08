package run

import (
	"runtime"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/op"
)

func TestOnlyAutoAndOnlyForLessTimeChoosesTheCPU(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	computes, converts := Chain{op.Lookup("convert").NewStep(), op.Lookup("grid").NewStep()}, Chain{op.Lookup("convert").NewStep()}
	for _, c := range []struct {
		spec  string
		chain Chain
		cost  Cost
		want  string
	}{
		{"auto", computes, Cost{Core: openingSeconds}, "cpu"},
		{"auto", computes, Cost{Core: 3 * openingSeconds}, "auto"},
		{"auto", computes, Cost{Core: 100, GPU: 50}, "cpu"},
		{"auto", computes, Cost{Core: 100, GPU: 10}, "auto"},
		{"gpu", computes, Cost{}, "gpu"},
		{"gpu", converts, Cost{Core: 100}, "cpu"},
	} {
		if got, _ := (Choice{Options: engine.Options{Device: c.spec}}).For(c.chain, c.cost); got.Device != c.want {
			t.Errorf("%s for %q at %+v is %s, want %s", c.spec, c.chain.Words(), c.cost, got.Device, c.want)
		}
	}
}
