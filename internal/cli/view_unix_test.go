//go:build unix

package cli

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/web"
)

func TestViewPrintsItsURLOpensTheBrowserAndStopsOnInterrupt(t *testing.T) {
	inFolder(t)
	// The stand-in browser writes its argument to a pipe, on which the test waits.
	check(syscall.Mkfifo("opened", 0o600))
	for _, opener := range []string{"xdg-open", "open"} {
		check(os.WriteFile(opener, []byte("#!/bin/sh\nprintf %s \"$1\" >opened\n"), 0o700))
	}
	for _, files := range []string{"", "scan.ply mesh.ply"} {
		command := process(t, "view --listen localhost:0 "+files, "PATH="+must(filepath.Abs(".")))
		stdout := bufio.NewScanner(must(command.StdoutPipe()))
		check(command.Start())
		var url string
		for url == "" && stdout.Scan() {
			url = regexp.MustCompile(`http://127\.0\.0\.1:[1-9]\d*/`).FindString(stdout.Text())
		}
		if url == "" {
			t.Fatalf("no URL was printed: %v", command.Wait())
		}
		if opened := string(must(os.ReadFile("opened"))); opened != url {
			t.Errorf("the browser got %q, want %q", opened, url)
		}
		response := must(http.Get(url))
		if page := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusOK || !strings.Contains(string(page), "<canvas") {
			t.Errorf("got %s: %s", response.Status, page)
		}
		check(response.Body.Close())
		check(command.Process.Signal(os.Interrupt))
		if err := command.Wait(); err != nil {
			t.Errorf("after an interrupt: %v", err)
		}
	}
}

func TestViewSaysThatItsPortIsTaken(t *testing.T) {
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { check(taken.Close()) }()
	voxcast(t, "view --no-open --listen", taken.Addr().String()).failed(t, exitFailed, taken.Addr().String(), "in use", "--listen")
}

func TestOnlyLoopbackAddressesAreAccepted(t *testing.T) {
	for text, want := range map[string]string{"9000": "127.0.0.1:9000", ":0": "127.0.0.1:0", "LocalHost:1": "127.0.0.1:1", "[::1]:80": "[::1]:80"} {
		if got, err := parseListen(text); got.String() != want || err != nil {
			t.Errorf("%s gave %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"0.0.0.0:80", "[::]:80", "192.0.2.1:80", "localhost.example:80"} {
		if _, err := parseListen(text); err == nil || !strings.Contains(err.Error(), "loopback") {
			t.Errorf("%s gave %v, want a refusal", text, err)
		}
	}
}

func TestSeveralFilesAreViewedAsOneCloud(t *testing.T) {
	inFolder(t)
	cloud := must(new(app).readView(t.Context(), []string{"mesh.ply", "scan.ply"}, &web.Options{}))
	check(cloud.Validate())
	if cloud.Len() != 8 || cloud.Point(4) != (geom.Vec3{2.5, 0.5, 0.5}) || !slices.Equal(cloud.Colors[9:15], []float32{0.7, 0.7, 0.7, 0, 0, 1}) {
		t.Errorf("got %+v", cloud)
	}
}

func TestViewTakesAFreePortWhenItsUsualOneIsTaken(t *testing.T) {
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	usual := netip.MustParseAddrPort(taken.Addr().String())
	opened := func() netip.AddrPort {
		listener := must(listen(netip.AddrPort{}, usual.Port()))
		check(listener.Close())
		return netip.MustParseAddrPort(listener.Addr().String())
	}
	if got := opened(); got.Addr() != loopback || got == usual {
		t.Errorf("with %s taken, it listened on %s", usual, got)
	}
	check(taken.Close())
	if got := opened(); got != usual {
		t.Errorf("with %s free, it listened on %s", usual, got)
	}
}
