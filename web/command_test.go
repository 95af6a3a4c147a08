package web

import (
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func TestAShellReadsBackEveryWord(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		sharedtest.Missing(t, "bash", err)
	}
	words := []string{"", "a b", "it's", `"\`, "$(echo x)`echo y`", "*", "~", "#", "a;b&c|d>e", "{a,b}", "!!", "é’", "line\nfeed\x1b'7", "caf\xe9", "-1,2"}
	line := shellLine(words, "linux")
	command := exec.CommandContext(t.Context(), bash, "-c", `printf '%s\0' `+line)
	command.Dir = t.TempDir()
	printed, err := command.Output()
	if got := strings.Split(string(printed), "\x00"); err != nil || !slices.Equal(got, append(words, "")) || strings.ContainsAny(line, "\n\x1b") {
		t.Errorf("%s gave %q, %v", line, got, err)
	}
	const want = `voxcast --eye '-1,2' 'C:\it''s $a’’' '0.5'`
	if got := shellLine([]string{"voxcast", "--eye", "-1,2", `C:\it's $a’`, "0.5"}, "windows"); got != want {
		t.Errorf("for PowerShell, got %s; want %s", got, want)
	}
}

func TestALayerWithoutAPathIsNoFlagAndHasANote(t *testing.T) {
	d := deskWith(t)
	check(t, d.handler.AddCloud(t.Context(), "-rf", hills(geom.Vec3{})))
	got := headerOf[wire.Command](t, d.do("command", wire.Request{Of: "view", Camera: fromAbove(onMap), Mode: "id"}))
	want := shellLine(strings.Fields("voxcast render ./-rf --size 0.125 --scene-up 0,0,1 --eye 700006,5000006,10 --target 700006,5000006,0 "+
		"--up 0,1,0 --image 96x96 --projection orthographic --pixel-size 0.125 --mode id -o view.png"), runtime.GOOS)
	if got.Line != want || !strings.Contains(got.Note, "-rf") {
		t.Errorf("got %+v\nwant %s", got, want)
	}
}
