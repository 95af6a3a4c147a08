package workload

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestTheSplitAccountsForEveryPoint(t *testing.T) {
	dev, err := engine.Open(t.Context(), engine.Options{Device: "gpu,cpu"})
	if err != nil {
		sharedtest.Missing(t, "a WebGPU adapter", err)
	}
	defer func() { _ = dev.Close() }()
	job := splitSize{around: 120, across: 60, aim: time.Millisecond, widest: 16, runs: 2}.job()
	report, err := job.run(t.Context(), dev)
	if err != nil {
		t.Fatal(err)
	}
	members := report.Split.Members
	if math.Abs(members[0].Share+members[1].Share-1) > 1e-9 || report.Points != 16*16*16 || report.Timings[1].Outcome.Found == 0 {
		t.Errorf("got %+v with %+v", report, report.Split)
	}
	if _, err := job.run(t.Context(), dev.Members()[0]); err == nil || !strings.Contains(err.Error(), "--device all") {
		t.Errorf("on one device, got %v", err)
	}
}
