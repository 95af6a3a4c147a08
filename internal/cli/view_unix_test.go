//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// startViewer returns the first URLs that the command prints.
func startViewer(t *testing.T, command *exec.Cmd, count int) (urls []string) {
	stdout := bufio.NewScanner(must(command.StdoutPipe()))
	check(command.Start())
	for len(urls) < count && stdout.Scan() {
		urls = append(urls, regexp.MustCompile(`http://127\.0\.0\.1:[1-9]\d*/(\w+/)?`).FindAllString(stdout.Text(), -1)...)
	}
	if len(urls) < count {
		t.Fatalf("it printed the URLs %q and ended: %v", urls, command.Wait())
	}
	return urls
}

func interrupt(tb testing.TB, command *exec.Cmd) {
	check(command.Process.Signal(os.Interrupt))
	if err := command.Wait(); err != nil {
		tb.Errorf("after an interrupt: %v", err)
	}
}

func fetch(link string) (status int, body string) {
	response := must(http.Get(link))
	defer func() { check(response.Body.Close()) }()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func TestViewTakesAFolder(t *testing.T) {
	inFolder(t)
	writeSurvey(t)
	check(os.Mkdir("empty", 0o700))
	voxcast(t, "view empty --listen 0 --no-open").failed(t, exitFailed, "empty", "no cloud or mesh")
	viewer := process(t, "view tiles --listen 127.0.0.1:0 --no-open")
	client := must(viewerclient.Dial(t.Context(), startViewer(t, viewer, 1)[0]))
	if layers := client.Scene.Layers; len(layers) != 1 || layers[0].Name != "tiles" || layers[0].Points != 2100 {
		t.Errorf("the layers are %+v", layers)
	}
	interrupt(t, viewer)
}

func TestViewPlaysASequenceBesideOtherFiles(t *testing.T) {
	inFolder(t)
	check(os.Mkdir("drive", 0o700))
	for _, name := range []string{"drive/100.00.xyz", "drive/100.05.xyz", "drive/100.10.xyz", "map.xyz"} {
		writeText(name, "0 0 0\n1 1 1\n")
	}
	writeText("two.txt", strings.Repeat("1 0 0 0 0 1 0 0 0 0 1 0\n", 2))
	writeText("timed.txt", "99.9 0 0 0 0 0 0 1\n100.1 8 0 0 0 0 0 1\n")
	voxcast(t, "view --sequence drive --poses two.txt --listen 0 --no-open").failed(t, exitFailed, "two.txt has 2 poses for 3 frames")
	voxcast(t, "view drive --poses two.txt --listen 0 --no-open").failed(t, exitUsage, "--sequence")
	viewer := process(t, "view --sequence drive --poses timed.txt map.xyz --listen 127.0.0.1:0 --no-open")
	client := must(viewerclient.Dial(t.Context(), startViewer(t, viewer, 1)[0]))
	layers := client.Scene.Layers
	if len(layers) != 2 || layers[0].Timeline.Frames != 3 || math.Abs(layers[0].Timeline.FPS-20) > 1e-6 || math.Abs(layers[0].Bounds.Min[0]-4) > 1e-6 {
		t.Errorf("the layers are %+v", layers)
	}
	interrupt(t, viewer)
}

func TestViewPrintsItsURLOpensTheBrowserAndStopsOnInterrupt(t *testing.T) {
	inFolder(t)
	// The stand-in browser writes its argument to a pipe, on which the test waits.
	check(syscall.Mkfifo("opened", 0o600))
	for _, opener := range []string{"xdg-open", "open"} {
		check(os.WriteFile(opener, []byte("#!/bin/sh\nprintf %s \"$1\" >opened\n"), 0o700))
	}
	// The demo is interrupted while it loads.
	for _, files := range []string{"", "scan.ply mesh.ply"} {
		command := process(t, "view --listen localhost:0 "+files, "PATH="+must(filepath.Abs(".")))
		link := startViewer(t, command, 1)[0]
		opened := must(url.Parse(textOf("opened")))
		if opened.Scheme != "file" || strings.Contains(opened.Path, path.Base(link)) || !strings.Contains(textOf(opened.Path), "url="+link) ||
			must(os.Stat(opened.Path)).Mode().Perm() != 0o600 {
			t.Errorf("the browser got %q, want a private page that leads to %q", opened, link)
		}
		if status, page := fetch(link); status != http.StatusOK || !strings.Contains(page, "<canvas") {
			t.Errorf("got %d: %s", status, page)
		}
		interrupt(t, command)
		if _, err := os.Stat(opened.Path); err == nil {
			t.Errorf("%s was left behind", opened)
		}
	}
}

func TestOnLoopbackOnlyTheUsersTokenIsServedAndItOutlivesARestart(t *testing.T) {
	inFolder(t)
	var tokens []string
	for run := range 3 {
		if run == 2 {
			ownSettings(t) // as another user has
		}
		command := process(t, "view --no-open --listen 127.0.0.1:0 scan.ply")
		link := startViewer(t, command, 1)[0]
		const grid = "grid?layer=1&format=npz"
		if status, _ := fetch(link + grid); status != http.StatusOK {
			t.Errorf("with the token the grid gave %d", status)
		}
		for _, route := range []string{"", grid, "ws"} {
			if status, _ := fetch(must(url.JoinPath(link, "../")) + route); status != http.StatusForbidden {
				t.Errorf("without the token /%s gave %d", route, status)
			}
		}
		tokens = append(tokens, path.Base(link))
		interrupt(t, command)
	}
	if tokens[0] != tokens[1] || tokens[0] == tokens[2] {
		t.Errorf("a user, the same again and another got %q", tokens)
	}
}

func TestViewShowsItsFilesAsLayersInOrder(t *testing.T) {
	inFolder(t)
	writeText("five.bin", string(make([]byte, 3*5*4)))
	voxcast(t, "grid scan.ply --size 2 --json -o grid.npz").succeeded(t)
	command := process(t, "view --no-open --listen 0 --size 1 --columns 5 mesh.ply scan.ply five.bin grid.npz")
	client := must(viewerclient.Dial(t.Context(), startViewer(t, command, 1)[0]))
	var got []string
	for _, layer := range client.Scene.Layers {
		got = append(got, strings.Join([]string{layer.Name, layer.Kind, layer.State, op.Counted(layer.Voxels, "voxel")}, " "))
	}
	if want := []string{"mesh.ply mesh ready 0 voxels", "scan.ply cloud ready 2 voxels", "five.bin cloud ready 1 voxel", "grid.npz grid ready 2 voxels"}; !slices.Equal(got, want) {
		t.Errorf("the layers are %q, want %q", got, want)
	}
	interrupt(t, command)
}

func TestADamagedFileEndsTheViewerOnlyIfNoOtherShows(t *testing.T) {
	inFolder(t)
	writeText("long.xyz", strings.Repeat("1 2 3\n", 100_000)+"1 2 three\n"+strings.Repeat("1 2 3\n", 100))
	got := voxcast(t, "view --no-open --listen 0 long.xyz")
	if got.noted(t, "long.xyz"); got.status != exitFailed {
		t.Errorf("got %+v", got)
	}
	command := process(t, "view --no-open --listen 0 long.xyz scan.ply")
	stderr := bufio.NewScanner(must(command.StderrPipe()))
	url := startViewer(t, command, 1)[0]
	if !stderr.Scan() || !strings.Contains(stderr.Text(), "warning: long.xyz") {
		t.Errorf("it warns %q", stderr.Text())
	}
	if layers := must(viewerclient.Dial(t.Context(), url)).Scene.Layers; layers[0].State != wire.Failed || layers[1].State != wire.Ready {
		t.Errorf("the layers are %+v", layers)
	}
	interrupt(t, command)
}

func TestShareGivesGuestsALinkAndAQRCodeAndLeavesNoUpload(t *testing.T) {
	inFolder(t)
	temporary := t.TempDir()
	command := process(t, "view --no-open --share --listen 127.0.0.1:0 scan.ply", "TMPDIR="+temporary)
	var stderr, code bytes.Buffer
	command.Stderr = &stderr
	urls := startViewer(t, command, 2)
	host, visitor := must(viewerclient.Dial(t.Context(), urls[0])), must(viewerclient.Dial(t.Context(), urls[1]))
	if host.Scene.Role != "presenter" || host.Scene.GuestURL != urls[1] || visitor.Scene.Role != "guest" {
		t.Errorf("%q gave the scenes %+v and %+v", urls, host.Scene, visitor.Scene)
	}
	if status, _ := fetch(must(url.JoinPath(urls[0], "../"))); status != http.StatusForbidden {
		t.Errorf("without a token the page gave %d", status)
	}
	check(must(http.Post(urls[0]+"upload?name=roof.ply", "", strings.NewReader(meshPLY))).Body.Close())
	check(visitor.AwaitScene(func(s wire.Scene) bool { return len(s.Layers) == 2 && s.Layers[1].State == wire.Ready }))
	interrupt(t, command)
	check(drawQRCode(&code, urls[1], false))
	if !strings.Contains(code.String(), "█") || !strings.Contains(stderr.String(), code.String()) {
		t.Errorf("standard error lacks the guests' QR code:\n%s", &stderr)
	}
	if left := must(os.ReadDir(temporary)); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

// BenchmarkViewFirstLevel times a new process from its start until a client has the first tile of a real scan.
func BenchmarkViewFirstLevel(b *testing.B) {
	path := sharedtest.Path(b, "data/laz/indoor.laz")
	for b.Loop() {
		command := exec.CommandContext(b.Context(), must(os.Executable()), "view", path, "--json", "--no-open", "--listen", "0")
		command.Env = append(os.Environ(), actAsCommand+"=1")
		stdout := must(command.StdoutPipe())
		check(command.Start())
		var result viewResult
		check(json.NewDecoder(stdout).Decode(&result))
		client := must(viewerclient.Dial(b.Context(), result.URL))
		if root := must(client.FirstLevel(0)); len(root.Cells) == 0 {
			b.Fatal("the first level is empty")
		}
		b.StopTimer()
		client.Close()
		interrupt(b, command)
		b.StartTimer()
	}
}

func TestViewWarnsOfDegrees(t *testing.T) {
	inFolder(t)
	writeLAS(t, "site.las", -94, geom.Georeference{WKT: geographicWKT})
	command := process(t, "view --no-open --listen 127.0.0.1:0 --size 1 site.las")
	stderr := bufio.NewScanner(must(command.StderrPipe()))
	startViewer(t, command, 1)
	if !stderr.Scan() || !strings.Contains(stderr.Text(), "site.las is in degrees") {
		t.Errorf("it warns %q", stderr.Text())
	}
	interrupt(t, command)
}

func TestViewTakesACoordinateSystem(t *testing.T) {
	inFolder(t)
	writeLAS(t, "bare.las", -94, geom.Georeference{})
	command := process(t, "view --no-open --listen 127.0.0.1:0 --size 1 --crs EPSG:4326 bare.las")
	stderr := bufio.NewScanner(must(command.StderrPipe()))
	startViewer(t, command, 1)
	if !stderr.Scan() || !strings.Contains(stderr.Text(), "bare.las is in degrees") {
		t.Errorf("it warns %q", stderr.Text())
	}
	interrupt(t, command)

	writeLAS(t, "stated.las", -94, geom.Georeference{WKT: geographicWKT})
	voxcast(t, "view --no-open --listen 127.0.0.1:0 --crs EPSG:2992 stated.las").failed(t, exitFailed, "stated.las", "reproject")
}
