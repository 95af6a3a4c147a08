//go:build unix

package web

import (
	"flag"
	"net/http/httptest"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

var pushDevice = flag.String("push-device", "cpu", "the device of BenchmarkPush")

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It cannot fail for this process.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func liveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The second empties the pools.
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkPush goes from a sweep of 120,000 points to a client that has all its nodes, whose work is counted too.
func BenchmarkPush(b *testing.B) {
	const points = 120_000
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	dev, err := engine.Open(b.Context(), engine.Options{Device: *pushDevice})
	must(err)
	defer func() { must(dev.Close()) }()
	handler, err := NewHandler(dev, Options{CacheFolder: b.TempDir()})
	must(err)
	server := httptest.NewServer(handler)
	defer server.Close()
	defer func() { must(handler.Close()) }()
	client, err := viewerclient.Dial(b.Context(), server.URL)
	must(err)
	sweep, inCall := rings(points, 1), time.Duration(0)
	pushOne := func() {
		before, started := client.Scene.Model, time.Now()
		must(handler.PushCloud("sweep", sweep))
		inCall += time.Since(started)
		must(client.AwaitScene(func(s wire.Scene) bool { return s.Model > before }))
		nodes, err := client.AllNodes(1)
		must(err)
		got := 0
		for _, node := range nodes {
			got += node.Len()
		}
		if got != points {
			b.Fatalf("the nodes have %d points", got)
		}
	}
	pushOne()
	must(client.AwaitScene(func(s wire.Scene) bool { return !s.Busy }))
	pushOne()
	held, started := liveBytes(), processorTime()
	inCall = 0
	for b.Loop() {
		pushOne()
	}
	b.ReportMetric((processorTime()-started).Seconds()*1000/float64(b.N), "cpu-ms/op")
	b.ReportMetric(inCall.Seconds()*1000/float64(b.N), "call-ms/op")
	b.ReportMetric((liveBytes()-held)/1e6, "grown-MB")
}
