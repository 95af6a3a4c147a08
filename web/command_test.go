package web

import (
	"runtime"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/script"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func TestALayerWithoutAPathIsNoFlagAndHasANote(t *testing.T) {
	d := deskWith(t)
	check(t, d.handler.AddCloud(t.Context(), "-rf", hills(geom.Vec3{})))
	got := headerOf[wire.Command](t, d.do("command", wire.Request{Of: "view", Camera: fromAbove(onMap), Mode: "id"}))
	want := script.Quote(strings.Fields("voxcast render ./-rf --size 0.125 --scene-up 0,0,1 --eye 700006,5000006,10 --target 700006,5000006,0 "+
		"--up 0,1,0 --image 96x96 --projection orthographic --pixel-size 0.125 --mode id -o view.png"), runtime.GOOS)
	if got.Line != want || !strings.Contains(got.Note, "-rf") {
		t.Errorf("got %+v\nwant %s", got, want)
	}
}
