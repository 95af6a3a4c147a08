package web

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// drive writes frames of 1000 points and one more each, and poses that turn left and go 20 along x for each.
func drive(t *testing.T, frames, poses int) (folder, posesPath string) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "drive")
	check(t, os.Mkdir(folder, 0o700))
	for i := range frames {
		check(t, format.Write(t.Context(), filepath.Join(folder, fmt.Sprintf("%d.ply", i)), rings(1000+i, 1+float32(i)/4)))
	}
	var lines strings.Builder
	for i := range poses {
		fmt.Fprintf(&lines, "0 -1 0 %d 1 0 0 0 0 0 1 0\n", 20*i)
	}
	posesPath = filepath.Join(folder, "poses.txt")
	check(t, os.WriteFile(posesPath, []byte(lines.String()), 0o600))
	return folder, posesPath
}

func (d desk) awaitFrame(frame int) wire.Layer {
	d.t.Helper()
	return d.awaitLayer("drive", func(l wire.Layer) bool { return l.Timeline.Frame == frame && l.Timeline.Sought == frame })
}

func (d desk) play(wish wire.Playback) {
	d.t.Helper()
	d.do("play", wire.Request{Layer: 1, Playback: wish})
}

func TestASequenceIsPlacedSteppedAndPassesOverABrokenFrame(t *testing.T) {
	folder, poses := drive(t, 12, 12)
	for _, name := range []string{"0.ply", "5.ply"} {
		check(t, os.WriteFile(filepath.Join(folder, name), []byte("ply\nbroken"), 0o600))
	}
	d := deskWith(t)
	d.handler.scene.options.Size = 0
	check(t, d.handler.AddSequence(t.Context(), folder, SequenceOptions{Poses: poses}))
	first, home := d.awaitFrame(1), d.Scene.Home
	if d.Scene.Bounds.Max[0] < 220 || first.Timeline.Frames != 12 || first.Timeline.Playing {
		t.Errorf("it starts with %+v, in %v", first.Timeline, d.Scene.Bounds)
	}

	d.play(wire.Playback{Frame: new(10)})
	later := d.awaitFrame(10)
	if want := (geom.Vec3{200, 3, 0.0315}); later.Points != 1010 || later.Timeline.Name != "10.ply" ||
		!slices.ContainsFunc(d.allPoints(1), func(p geom.Vec3) bool { return p.Sub(want).Length() < 1e-4 }) {
		t.Errorf("the frame %+v has no point at %v", later.Timeline, want)
	}
	if later.Size != first.Size || d.Scene.Home != home || later.Legend.Min != first.Legend.Min || later.Legend.Max != first.Legend.Max {
		t.Errorf("the layer went from %+v with %+v to %+v with %+v", first, first.Legend, later, later.Legend)
	}
	line := headerOf[wire.Command](t, d.do("command", wire.Request{Of: "view", Camera: fromAbove(geom.Vec3{}), Mode: "shaded"})).Line
	if !strings.Contains(line, "10.ply") || !strings.Contains(line, ",90") || !strings.Contains(line, "200,0,0") {
		t.Errorf("the command does not place the frame: %s", line)
	}

	for _, move := range [][2]int{{-4, 6}, {-1, 4}, {1, 6}, {100, 11}, {-100, 1}} {
		d.play(wire.Playback{Step: move[0]})
		later = d.awaitFrame(move[1])
	}
	if notes := strings.Join(later.Notes, "\n"); len(later.Notes) != 2 || !strings.Contains(notes, "passed over 5.ply: ") || strings.Contains(notes, folder) {
		t.Errorf("the notes are %q", notes)
	}
	_, err := d.Call("play", wire.Request{Layer: 1, Playback: wire.Playback{Frame: new(12)}})
	d.requireRefusal(err, "from 0 to 11")

	d.do("remove_layer", wire.Request{Layer: 1, Keep: true})
	d.do("restore_layer", wire.Request{Layer: 1})
	d.awaitFrame(1)
	d.play(wire.Playback{Playing: new(true), Speed: 4})
	d.awaitLayer("drive", func(l wire.Layer) bool { return l.Timeline.Frame > 1 })
	d.play(wire.Playback{Playing: new(false), Frame: new(3)})
	if paused := d.awaitFrame(3); paused.Timeline.Playing {
		t.Error("it plays on")
	}
}

func TestASlowMachineDropsFramesAndTheSequenceLoops(t *testing.T) {
	folder, _ := drive(t, 7, 0)
	check(t, os.Remove(filepath.Join(folder, "poses.txt")))
	d := deskWith(t)
	check(t, d.handler.AddSequence(t.Context(), folder, SequenceOptions{FPS: 1000}))
	d.play(wire.Playback{Playing: new(true), Speed: 64})
	last, hasDropped, hasLooped := d.Scene, false, false
	check(t, d.AwaitScene(func(s wire.Scene) bool {
		if frames := s.Layers[0].Timeline.Frame - last.Layers[0].Timeline.Frame; s.Model == last.Model+1 {
			hasDropped, hasLooped = hasDropped || frames > 1, hasLooped || frames < 0
		}
		last = s
		return hasDropped && hasLooped
	}))
}

func TestFramesAreReadAheadWithinABound(t *testing.T) {
	reads := make(chan int, 16)
	ahead := newReadAhead(t.Context(), func(_ context.Context, position int) (placed, error) {
		reads <- position
		return placed{}, fmt.Errorf("frame %d", position)
	})
	for _, step := range [][]int{{1, 2, 3}, {2, 3, 4}, {ahead.latestUpTo(9, 2), 16, 23}} {
		if _, err := ahead.take(step[0], step[1:]...)(); err.Error() != fmt.Sprint("frame ", step[0]) || len(ahead.begun) != 3 {
			t.Errorf("%v gave %v, and holds %d frames", step, err, len(ahead.begun))
		}
	}
	if got := ahead.latestUpTo(20, 9); got != 16 {
		t.Errorf("with 20 due and 16 read, %d is shown", got)
	}
	if ahead.close(); len(reads) != 7 {
		t.Errorf("7 frames took %d reads", len(reads))
	}
}

func TestABadSequenceGetsOneLine(t *testing.T) {
	folder, poses := drive(t, 3, 2)
	d := deskWith(t)
	for words, add := range map[string]error{
		"has 2 poses for 3 frames": d.handler.AddSequence(t.Context(), folder, SequenceOptions{Poses: poses}),
		"not a folder of frames":   d.handler.AddSequence(t.Context(), filepath.Join(folder, "1.ply"), SequenceOptions{}),
		"the rate is -1":           d.handler.AddSequence(t.Context(), folder, SequenceOptions{FPS: -1}),
	} {
		if add == nil || !strings.Contains(add.Error(), words) || strings.Contains(add.Error(), "\n") {
			t.Errorf("got %v; want one line with %q", add, words)
		}
	}
}

func TestAnglesGiveTheirRotationBack(t *testing.T) {
	for _, degrees := range []geom.Vec3{{10, -20, 170}, {30, 90, 40}, {-120, -90, 5}, {180, 0, 0}} {
		want := geom.Rotation(degrees)
		for row, got := range geom.Rotation(anglesOf(want)) {
			if got.Sub(want[row]).Length() > 1e-12 {
				t.Errorf("%v became %v", degrees, anglesOf(want))
			}
		}
	}
}
