package web

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func TestOnlyAnUnusuallyLongCastIsCalledOff(t *testing.T) {
	const short, long = 40 * time.Millisecond, 3 * time.Second
	for name, c := range map[string]struct {
		newerWaits bool
		lengths    []time.Duration
		finished   []bool
	}{
		"nothing newer":       {false, []time.Duration{short, long}, []bool{true, true}},
		"moving after a rest": {true, []time.Duration{short, long, short, long, short}, []bool{true, false, true, false, true}},
		"always ahead":        {true, []time.Duration{long, long, long, long}, []bool{false, true, true, true}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var o overtaking
			var finished []bool
			for _, length := range c.lengths {
				err := o.run(t.Context(), func() bool { return c.newerWaits }, func(ctx context.Context) error {
					select {
					case <-ctx.Done():
					case <-time.After(length):
					}
					return ctx.Err()
				})
				finished = append(finished, err == nil)
			}
			if !slices.Equal(finished, c.finished) {
				t.Errorf("%s: finished are %v, want %v", name, finished, c.finished)
			}
		})
	}
}

func TestANewerCastSupersedesOneThatHasBegun(t *testing.T) {
	d := deskWith(t, saved(t, "hills.ply", hills(geom.Vec3{})))
	large := fromAbove(geom.Vec3{})
	large.Width, large.Height, large.PixelSize = 3840, 2160, 0.003
	older, err := d.Send("cast", wire.Request{Camera: large, Mode: "shaded", Quality: "final"})
	check(t, err)
	frames := d.collect("cast", wire.Request{Camera: fromAbove(geom.Vec3{}), Mode: "depth"})
	at := slices.IndexFunc(frames, func(f wire.Frame) bool { return f.ID == older })
	if at < 0 || !headerOf[wire.Done](t, frames[at]).Superseded || frames[len(frames)-1].Type != "hit_map" {
		t.Error("want the older cast superseded, and then a hit map")
	}
}
