package install

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// These tests call installRuntime, never Runtime, so the only release they can reach is one on their own server.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// freshMachine gives the test an empty cache and an empty PATH. It returns the real library, and the folder on PATH.
func freshMachine(t *testing.T) (library []byte, bin string) {
	library, err := os.ReadFile(must(wgpu.CachedLibrary()))
	if err != nil {
		sharedtest.Missing(t, "an installed wgpu-native (run `voxcast setup`)", err)
	}
	bin = t.TempDir()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("PATH", bin)
	return library, bin
}

func write(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func zipOf(t *testing.T, name string, content []byte) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	must(must(archive.CreateHeader(&zip.FileHeader{Name: name})).Write(content))
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

// fakeConda installs a client that logs its arguments, one line a call, and then runs script with $prefix set.
func fakeConda(t *testing.T, bin, name, script string) (log string) {
	log = filepath.Join(bin, "calls")
	write(t, filepath.Join(bin, name), fmt.Appendf(nil, "#!/bin/sh\nPATH=/usr/bin:/bin\necho \"$@\" >>'%s'\nprefix=$5\n%s\n", log, script))
	return log
}

// requireCache checks that the cache holds exactly the library, or nothing if it is nil.
func requireCache(t *testing.T, library []byte) {
	t.Helper()
	target := must(wgpu.CachedLibrary())
	entries := must(os.ReadDir(filepath.Dir(target)))
	if got, _ := os.ReadFile(target); !bytes.Equal(got, library) || len(entries) != min(len(library), 1) {
		t.Fatalf("the cache holds %v, with a library of %d bytes; want %d", entries, len(got), len(library))
	}
}

func requireError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

func quiet(string) {}

func TestFromTakesALibraryAFolderOrAZip(t *testing.T) {
	library, _ := freshMachine(t)
	folder := filepath.Join(t.TempDir(), "wgpu [unpacked]")
	for _, from := range []string{
		write(t, filepath.Join(folder, "lib", wgpu.LibraryName()), library),
		folder,
		filepath.Dir(folder),
		write(t, filepath.Join(t.TempDir(), "wgpu.ZIP"), zipOf(t, "lib/"+wgpu.LibraryName(), library)),
	} {
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		must(installRuntime(t.Context(), from, release{}, quiet))
		requireCache(t, library)
	}
}

func TestABadFromKeepsTheInstalledLibrary(t *testing.T) {
	library, _ := freshMachine(t)
	write(t, must(wgpu.CachedLibrary()), library)
	dir := t.TempDir()
	renamed := bytes.ReplaceAll(library, []byte("wgpuGetVersion"), []byte("somethingOther"))
	needy := bytes.ReplaceAll(library, []byte("libc.so.6\x00"), []byte("libZ.so.9\x00"))
	for from, cause := range map[string]string{
		write(t, filepath.Join(dir, "needy.so"), needy): "the library needs libZ.so.9, which this system lacks; install the package",

		filepath.Join(dir, "absent.so"):               "no such file",
		t.TempDir():                                   "not in it",
		write(t, filepath.Join(dir, "empty.so"), nil): "truncated",
		write(t, filepath.Join(dir, "cut.so"), library[:len(library)/2]):  "truncated",
		write(t, filepath.Join(dir, "other.so"), renamed):                 "not wgpu-native",
		write(t, filepath.Join(dir, "text.zip"), []byte("text")):          "not a valid zip",
		write(t, filepath.Join(dir, "docs.zip"), zipOf(t, "README", nil)): "not in it",
	} {
		_, err := installRuntime(t.Context(), from, release{}, quiet)
		requireError(t, err, from, cause)
		requireCache(t, library)
	}
}

func TestAReleaseIsInstalledOnlyWithThePinnedSum(t *testing.T) {
	library, _ := freshMachine(t)
	archive := zipOf(t, "lib/"+wgpu.LibraryName(), library)
	folder := t.TempDir()
	write(t, filepath.Join(folder, "good.zip"), archive)
	write(t, filepath.Join(folder, "changed.zip"), zipOf(t, wgpu.LibraryName(), library))
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()
	install := func(name string) error {
		_, err := installRuntime(t.Context(), "", release{server.URL + "/" + name, fmt.Sprintf("%x", sha256.Sum256(archive))}, quiet)
		return err
	}

	requireError(t, install("changed.zip"), "not the pinned", "--from")
	requireError(t, install("absent.zip"), "404", "--from")
	requireCache(t, nil)
	if err := install("good.zip"); err != nil {
		t.Fatal(err)
	}
	if err := install("absent.zip"); err != nil {
		t.Fatalf("a second setup downloaded again: %v", err)
	}
	requireCache(t, library)
}

func TestASystemWithoutAReleaseIsTold(t *testing.T) {
	freshMachine(t)
	_, err := installRuntime(t.Context(), "", makersRelease("linux", "riscv64"), quiet)
	requireError(t, err, "no release for this system", "--from")
}

func TestACondaClientReplacesADamagedLibraryFromCondaForgeAlone(t *testing.T) {
	library, bin := freshMachine(t)
	write(t, must(wgpu.CachedLibrary()), []byte("damaged"))
	source := write(t, filepath.Join(t.TempDir(), wgpu.LibraryName()), library)
	log := fakeConda(t, bin, "mamba", `mkdir -p "$prefix/lib" && cp '`+source+`' "$prefix/lib"`)
	for range 2 {
		must(installRuntime(t.Context(), "", release{}, quiet))
	}
	requireCache(t, library)
	calls := string(must(os.ReadFile(log)))
	if strings.Count(calls, "\n") != 1 || !strings.Contains(calls, "--override-channels --channel conda-forge --no-deps wgpu-native="+wgpu.Version) {
		t.Errorf("the client was called as:\n%s", calls)
	}
}

func TestAFailingCondaClientIsQuotedAndLeavesNothing(t *testing.T) {
	_, bin := freshMachine(t)
	fakeConda(t, bin, "conda", `mkdir -p "$prefix"; echo solving; echo 'the network is down' >&2; exit 1`)
	_, err := installRuntime(t.Context(), "", release{}, quiet)
	requireError(t, err, "conda failed", "the network is down")
	requireCache(t, nil)

	_, err = Software(t.Context(), quiet)
	requireError(t, err, "the network is down")
	if _, err := os.Stat(must(wgpu.SoftwarePrefix())); err == nil {
		t.Error("a half-made prefix was left")
	}
}

func TestTheReleaseStandsInWhenCondaGivesNoUsableLibrary(t *testing.T) {
	library, bin := freshMachine(t)
	archive := zipOf(t, "lib/"+wgpu.LibraryName(), library)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { must(w.Write(archive)) }))
	defer server.Close()
	for cause, script := range map[string]string{
		"the network is down": `echo 'the network is down' >&2; exit 1`,
		"truncated":           `mkdir -p "$prefix/lib" && echo damaged >"$prefix/lib/libwgpu_native.so"`,
	} {
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		fakeConda(t, bin, "conda", script)
		_, err := installRuntime(t.Context(), "", release{server.URL, "another sum"}, quiet)
		requireError(t, err, cause, "not the pinned", "--from")
		requireCache(t, nil)

		said := ""
		must(installRuntime(t.Context(), "", release{server.URL, fmt.Sprintf("%x", sha256.Sum256(archive))}, func(line string) { said += line }))
		requireCache(t, library)
		if !strings.Contains(said, cause) {
			t.Errorf("setup said %q, without conda's failure", said)
		}
	}
}

func TestTheSoftwareDriverNeedsACondaClientOnce(t *testing.T) {
	_, bin := freshMachine(t)
	_, err := Software(t.Context(), quiet)
	requireError(t, err, "install micromamba")

	log := fakeConda(t, bin, "micromamba",
		`mkdir -p "$prefix/conda-meta" && cd "$prefix/conda-meta" && touch mesa-lavapipe-26.json libvulkan-loader-1.json`)
	for range 2 {
		must(Software(t.Context(), quiet))
	}
	if calls := string(must(os.ReadFile(log))); strings.Count(calls, "mesa-lavapipe") != 1 {
		t.Errorf("the client was called as:\n%s", calls)
	}
}
