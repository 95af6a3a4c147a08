// This program runs a kernel of its own between two of Voxcast's operations. It thins a survey, scores each point, and keeps
// those that score above zero. The points stay on the device until they are read for the check at the end.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"time"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/kernel"
	"github.com/voxcast/voxcast/voxel"
)

// The score is a point's height above a plane that rises from the survey's corner.
const source = `
var<uniform> slope: f32;

fn compute(i: u32) -> f32 {
  let p = local(i);
  return p.z - slope * p.x;
}`

const slope = 0.05

func main() {
	spec := flag.String("device", "gpu", "the device")
	count := flag.Int("points", 5_000_000, "how many points to make")
	flag.Parse()
	if err := run(context.Background(), *spec, *count); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, spec string, count int) error {
	device, err := engine.Open(ctx, engine.Options{Device: spec})
	if err != nil {
		return err
	}
	defer device.Close() //nolint:errcheck // frees every cloud too
	fmt.Printf("device: %s (%s)\n", device.Info().ID, device.Info().Name)

	score, err := kernel.Compile(ctx, device, "score.wgsl", source)
	if err != nil {
		return err
	}
	points, err := cloud.Load(ctx, device, survey(count))
	if err != nil {
		return err
	}

	started := time.Now()
	thinned, _, err := cloud.Downsample(ctx, points, voxel.PoolOptions{Size: 0.5})
	if err != nil {
		return err
	}
	scored, err := score.AddColumn(ctx, thinned, "score", kernel.Args{"slope": slope})
	if err != nil {
		return err
	}
	filtered, err := cloud.Filter(ctx, scored, cloud.FilterOptions{Where: "score > 0"})
	if err != nil {
		return err
	}
	kept, err := cloud.Load(ctx, device, filtered)
	if err != nil {
		return err
	}
	fmt.Printf("%d points, %d thinned, %d kept, in %v\n", count, thinned.Len(), kept.Len(), time.Since(started).Round(time.Millisecond))
	return check(ctx, thinned, kept)
}

// survey fills a box of 200 by 200 by 10 metres on a map.
func survey(count int) *geom.Cloud {
	random, xyz := rand.New(rand.NewPCG(1, 2)), make([]float64, 0, 3*count)
	for range count {
		xyz = append(xyz, 500_000+200*random.Float64(), 4_000_000+200*random.Float64(), 100+10*random.Float64())
	}
	return geom.NewCloud(xyz)
}

// check does the kernel's and the filter's work again on the host, in float64.
func check(ctx context.Context, thinned, kept *cloud.Cloud) error {
	const tolerance = 1e-4
	box, err := thinned.Bounds(ctx)
	if err != nil {
		return err
	}
	before, err := thinned.Read(ctx)
	if err != nil {
		return err
	}
	after, err := kept.Read(ctx)
	if err != nil {
		return err
	}
	scores, next := after.Attributes[0].Data.([]float32), 0
	for i := range before.Len() {
		point := before.Point(i)
		want := point[2] - box.Min[2] - slope*(point[0]-box.Min[0])
		isKept := next < after.Len() && after.Point(next) == point
		if isKept != (want > 0) && math.Abs(want) > tolerance || isKept && !(math.Abs(float64(scores[next])-want) <= tolerance) {
			return fmt.Errorf("point %d is wrong: its score should be %g", i, want)
		}
		if isKept {
			next++
		}
	}
	if next != after.Len() {
		return fmt.Errorf("%d points were kept, but only %d are among the thinned ones", after.Len(), next)
	}
	fmt.Printf("all %d scores agree with the host's\n", next)
	return nil
}
