package run

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/op"
)

// margined stands for an operation of which only the margin and the result's kind matter.
type margined struct {
	op.Options
	margin op.Margin
	gives  op.Kind
}

func (m margined) Margin() op.Margin     { return m.margin }
func (m margined) Gives(op.Kind) op.Kind { return m.gives }

func TestABufferMustCoverAllStepsTogether(t *testing.T) {
	steps := map[string]margined{
		"pick": {gives: op.Cloud},
		"look": {margin: op.Margin{Reach: 2}, gives: op.Cloud},
		"thin": {margin: op.Margin{Reach: 1, Shift: 1}, gives: op.Cloud},
		"cube": {margin: op.Margin{Reach: 1, Shift: 1}, gives: op.Grid},
		"move": {margin: op.Margin{Shift: math.Inf(1)}, gives: op.Cloud},
	}
	for names, want := range map[string]string{
		"pick move":      `0 "" <nil>`,
		"look thin move": `3 "" <nil>`,
		"thin pick look": `4 "look reaches further than --buffer 3, so seams may show; --buffer 4 would hide them"`,
		"move look":      `+Inf "move moves the points, so the steps after it may reach further`,
		"move cube":      `0 "" step 2 (cube): move moves the points off their tiles`,
		"cube move":      `0 "" step 2 (move): move moves the points off their tiles`,
	} {
		var chain Chain
		for name := range strings.FieldsSeq(names) {
			chain = append(chain, &op.Step{Operation: &op.Operation{Name: name}, Options: steps[name]})
		}
		reach, warning, err := chain.CheckBuffer(3)
		if got := fmt.Sprintf("%g %q %v", reach, warning, err); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", names, got, want)
		}
	}
}
