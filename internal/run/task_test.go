package run

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/op"
)

func TestTheCostFollowsTheTilesThatAreRead(t *testing.T) {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	step := op.Lookup("filter").NewStep()
	for i := range 4 {
		step.Arguments = append(step.Arguments, filepath.Join(t.TempDir(), fmt.Sprint(i, ".las")))
		check(format.Write(t.Context(), step.Arguments[i], geom.NewCloud([]float64{float64(i), 1, 1})))
	}
	check(step.Set("where", "x > 2.5"))
	task, err := NewTask(Chain{step}, time.Now())
	check(err)
	whole := task.Cost().Core
	check(errors.Join(task.Prepare(t.Context()), task.Read(t.Context())))
	defer func() { check(task.Close()) }()
	if share := task.Cost().Core / whole; !(math.Abs(share-0.25) < 1e-9) || !task.mayNarrow() {
		t.Errorf("one tile of four has %g of the cost", share)
	}
}
