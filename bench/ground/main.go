// Ground tunes the defaults of voxcast ground on labelled samples, and tells how well a tuning does on a sample that it has not seen.
//
//	go run ./bench/ground FOLDER
//
// It tries random tunings, and takes the mean of the tenth with the highest mean kappa. That lies in the middle of what
// works, where the single best may lie at its edge. Two made-up scenes count as samples, since the real ones have few cliffs and banks.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/ground"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/landtest"
)

const trials = 200

// ranges are those of each field of ground.Tuning.
var ranges = [...][2]float64{{0.05, 0.2}, {0.2, 0.6}, {0.2, 1.2}, {0.05, 0.3}, {0, 0.1}, {0, 0.4}, {0.05, 0.3}}

type values [len(ranges)]float64

func (v values) tuning() ground.Tuning {
	return ground.Tuning{Slope: v[0], Threshold: v[1], SlopeShare: v[2], JoinHeight: v[3], JoinSlope: v[4], JoinShare: v[5], Roughness: v[6]}
}

// trial has a kappa for each scene.
type trial struct {
	values values
	kappas []float64
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: ground FOLDER")
	}
	samples := must(landtest.Samples(context.Background(), os.Args[1]))
	scenes := append(slices.Clone(samples), landtest.Quarry.Scan(), landtest.Banks.Scan())
	tried := try(scenes)
	defaults, count := tune(tried, -1), float64(len(samples))
	var unseenMean, seenMean float64
	fmt.Println("scene       left out  defaults  type I  type II")
	for i, scene := range scenes {
		unseen, seen := "", score(scene, defaults)
		if i < len(samples) {
			kappa := score(scene, tune(tried, i)).Kappa()
			unseen, unseenMean, seenMean = fmt.Sprintf("%.1f", kappa), unseenMean+kappa/count, seenMean+seen.Kappa()/count
		}
		fmt.Printf("%-11s %8s %9.1f %7.1f %8.1f\n", scene.Name, unseen, seen.Kappa(), seen.LostShare(), seen.AdmittedShare())
	}
	fmt.Printf("%-11s %8.1f %9.1f\n%+v\n", "samples", unseenMean, seenMean, defaults)
}

func try(scenes []landtest.Scene) []trial {
	random, tried := rand.New(rand.NewPCG(1, 1)), make([]trial, trials)
	for i := range tried {
		t := &tried[i]
		for field, r := range ranges {
			t.values[field] = r[0] + (r[1]-r[0])*random.Float64()
		}
		for _, scene := range scenes {
			t.kappas = append(t.kappas, score(scene, t.values.tuning()).Kappa())
		}
	}
	return tried
}

// tune goes by all scenes but one.
func tune(tried []trial, leftOut int) ground.Tuning {
	merit := func(t trial) (sum float64) {
		for i, kappa := range t.kappas {
			if i != leftOut {
				sum += kappa
			}
		}
		return sum
	}
	best := slices.SortedFunc(slices.Values(tried), func(a, b trial) int { return cmp.Compare(merit(b), merit(a)) })[:trials/10]
	var mean values
	for field := range mean {
		for _, t := range best {
			mean[field] += t.values[field] / float64(len(best))
		}
		mean[field] = math.Round(100*mean[field]) / 100
	}
	return mean.tuning()
}

func score(scene landtest.Scene, tuning ground.Tuning) landtest.Score {
	ctx := context.Background()
	points := must(outofcore.Open(ctx, new(device.Device), scene.Cloud))
	defer points.Close()
	result := must(ground.Cloud(ctx, points, ground.Options{}, tuning))
	defer result.Cloud.Close()
	classes, _ := must(result.Cloud.Read(ctx)).Attribute("classification")
	return scene.Score(classes.Data.([]uint8))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
