package cli

import (
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"testing"
)

// writeScans fills a folder with KITTI scans, the same for the same arguments.
func writeScans(folder string, count, points int) {
	check(os.MkdirAll(folder, 0o750))
	random, values := rand.New(rand.NewPCG(8, 0)), make([]float32, 4*points)
	for frame := range count {
		for i := range values {
			values[i] = float32(random.NormFloat64() * []float64{8, 8, 0.1, 1}[i%4])
		}
		check(os.WriteFile(fmt.Sprintf("%s/%06d.bin", folder, frame), must(binary.Append(nil, binary.LittleEndian, values)), 0o600))
	}
}

// BenchmarkBatch is for profiling the host's work on each frame.
func BenchmarkBatch(b *testing.B) {
	const frames = 100
	b.Chdir(b.TempDir())
	writeScans("in", frames, 120_000)
	b.ReportAllocs()
	for b.Loop() {
		check(os.RemoveAll("out"))
		if status := runLine(b.Context(), []string{"batch", "in", "--out", "out", "--", "voxelize", "--size", "0.1"}, io.Discard, os.Stderr); status != 0 {
			b.Fatalf("exit status %d", status)
		}
	}
	b.ReportMetric(float64(frames*b.N)/b.Elapsed().Seconds(), "frames/s")
}
