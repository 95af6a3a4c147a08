package outofcore

import (
	"context"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func TestAResidentCloudIsMadeOnceIfItFits(t *testing.T) {
	const points, passes = 1000, 3
	xyz := make([]float32, 3*points)
	for i := range xyz {
		xyz[i] = float32(i)
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for mostRows, want := range map[int]int{points: points, points - 1: passes * points} {
			ctx, made := WithMostRows(t.Context(), mostRows), 0
			source, err := Open(ctx, opaque.Unwrap[device.Device](dev), geom.NewCloud(xyz))
			if err != nil {
				t.Fatal(err)
			}
			recipe := source.Map(source.Schema, func(_ context.Context, block *device.Cloud, _ int) (*device.Cloud, error) {
				made += block.Len
				return block.Share(), nil
			})
			resident, err := recipe.Resident(ctx)
			if err != nil {
				t.Fatal(err)
			}
			source.Close()
			recipe.Close()
			for range passes {
				if got, err := resident.Read(ctx); err != nil || !slices.Equal(got.Points.Data.([]float32), xyz) {
					t.Fatalf("the points differ: %v", err)
				}
			}
			if resident.Close(); made != want {
				t.Errorf("with room for %d points, %d were made, not %d", mostRows, made, want)
			}
		}
	})
}
