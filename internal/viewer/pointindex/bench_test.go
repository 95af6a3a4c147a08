package pointindex

import (
	"flag"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var (
	surveyFiles  = flag.String("survey", "", "a pattern for the files of BenchmarkSurvey, in place of 4 million made-up points")
	surveyDevice = flag.String("device", "cpu", "the device that sorts them")
	surveyCache  = flag.Int64("cache-bytes", 1<<40, "the cap on their cache")
)

func BenchmarkSweep(b *testing.B) {
	cloud := terrain(1, 120_000, 0, 0)
	for b.Loop() {
		must(Open(b.Context(), cloud, Options{})).Close()
	}
}

// BenchmarkSurvey times each thing that a viewer waits for, and the decoding of the files alone.
func BenchmarkSurvey(b *testing.B) {
	paths := must(filepath.Glob(*surveyFiles))
	if *surveyFiles == "" {
		paths = tileFiles(b, 4, 1_000_000)
	}
	dev := must(engine.Open(b.Context(), engine.Options{Device: *surveyDevice}))
	defer func() { check(b, dev.Close()) }()
	for b.Loop() {
		start := time.Now()
		report := func(unit string) { b.ReportMetric(time.Since(start).Seconds(), unit) }
		tiles := must(format.OpenTiles(b.Context(), paths, format.Options{}))
		for _, err := range record.RunsOf(b.Context(), tiles, math.MaxInt) {
			check(b, err)
		}
		check(b, tiles.Close())
		report("s/decoding")

		options := Options{Device: opaque.Unwrap(dev), Cache: Cache{b.TempDir(), *surveyCache}}
		start = time.Now()
		ix := opened(b, options, paths...)
		report("s/sample")
		finished(b, ix)
		report("s/index")
		ix.Close()

		start = time.Now()
		tree := finished(b, opened(b, options, paths...)).Tree
		report("s/again")

		b.ReportMetric(float64(len(tree.In(InBox(tree.Extent)))), "nodes")
		b.ReportMetric(float64(bytesIn(options.Cache))/1e6, "MB")
		const picks = 20
		start = time.Now()
		for i := range picks {
			target := tree.Extent.Min.Add(tree.Extent.Size().Scale((float64(i) + 0.5) / picks))
			target[2] = tree.Extent.Center()[2]
			direction := geom.Vec3{0.6, 0, -0.8}
			pick(b, tree, Cone{Apex: target.Sub(direction.Scale(500)), Direction: direction, Slope: 0.004})
		}
		b.ReportMetric(time.Since(start).Seconds()/picks, "s/pick")
	}
}

func pick(b *testing.B, tree *Tree, cone Cone) {
	nearest := math.Inf(1)
	for _, found := range tree.Along(cone) {
		if found.Depth > nearest {
			return
		}
		points := must(tree.Points(b.Context(), found.Key))
		for row := range points.Len() {
			if depth, isInside := cone.Depth(points.Point(row)); isInside {
				nearest = min(nearest, depth)
			}
		}
	}
}
