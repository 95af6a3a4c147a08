package cli

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

const actAsCommand = "VOXCAST_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(actAsCommand) != "" {
		os.Exit(Main(os.Args[1:]))
	}
	// Any download that setup tried would end at this proxy on loopback, which refuses it.
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	for name, value := range map[string]string{"HTTPS_PROXY": proxy.URL, "NO_PROXY": "", "no_proxy": "", "VOXCAST_DEVICE": "cpu"} {
		check(os.Setenv(name, value))
	}
	m.Run()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

type outcome struct {
	status         int
	stdout, stderr string
}

// voxcast runs a command line in this process. The line is split at spaces; more arguments are taken as they are.
func voxcast(t *testing.T, line string, more ...string) outcome {
	return voxcastWith(t.Context(), line, more...)
}

func voxcastWith(ctx context.Context, line string, more ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := runLine(ctx, append(strings.Fields(line), more...), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// process prepares a command line as a process of its own, for signals and for what is loaded once a process.
func process(t *testing.T, line string, environment ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), must(os.Executable()), strings.Fields(line)...)
	command.Env = slices.Concat(os.Environ(), environment, []string{actAsCommand + "=1"})
	return command
}

func finish(command *exec.Cmd) outcome {
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	_ = command.Run() // the exit status says the same
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// succeeded returns the one JSON object that a command printed.
func (o outcome) succeeded(t *testing.T) (result map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &result); o.status != 0 || err != nil {
		t.Fatalf("got %+v, %v; want success and one JSON object", o, err)
	}
	return result
}

// printed requires success and the given keys in the JSON result.
func (o outcome) printed(t *testing.T, want map[string]any) outcome {
	t.Helper()
	result := o.succeeded(t)
	for key, value := range want {
		if got, ok := result[key]; !ok || fmt.Sprint(got) != fmt.Sprint(value) {
			t.Errorf("%s is %v, want %v", key, got, value)
		}
	}
	return o
}

// noted requires one line on standard error, with each of parts in it.
func (o outcome) noted(t *testing.T, parts ...string) {
	t.Helper()
	lacks := func(part string) bool { return !strings.Contains(o.stderr, part) }
	if strings.Count(o.stderr, "\n") != 1 || slices.ContainsFunc(parts, lacks) {
		t.Errorf("standard error is %q, want one line with %q", o.stderr, parts)
	}
}

func (o outcome) failed(t *testing.T, status int, parts ...string) {
	t.Helper()
	if o.status != status || o.stdout != "" {
		t.Errorf("got %+v, want status %d and no result", o, status)
	}
	o.noted(t, parts...)
}

func requireGPU(t *testing.T) {
	if listing := must(engine.List(t.Context())); listing.NoGPU != nil {
		sharedtest.Missing(t, "a WebGPU adapter", listing.NoGPU)
	}
}

// eachDevice leaves minimal mode to the library's tests. No command takes another path in it, and every kernel would
// have to be compiled again.
func eachDevice(t *testing.T, test func(t *testing.T, flags string)) {
	t.Run("cpu", func(t *testing.T) { test(t, " --device cpu") })
	t.Run("gpu", func(t *testing.T) {
		requireGPU(t)
		test(t, " --device gpu")
	})
}

// eachDeviceAndMode is for what the library's tests do not show in minimal mode.
func eachDeviceAndMode(t *testing.T, test func(t *testing.T, flags string)) {
	eachDevice(t, test)
	t.Run("minimal", func(t *testing.T) {
		requireGPU(t)
		test(t, " --device gpu --minimal")
	})
}

// With size 1, the default origin of these points is (0,0,0). They fill cells (0,0,0), twice, and (2,0,0).
const scanPLY = `ply
format ascii 1.0
element vertex 4
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
property float intensity
end_header
2.5 0.5 0.5 0 0 255 1
0.5 0.5 0.5 255 0 0 2
nan 0 0 9 9 9 3
0.75 0.5 0.5 0 255 0 4
`

const meshPLY = `ply
format ascii 1.0
element vertex 4
property float x
property float y
property float z
element face 1
property list uchar int vertex_indices
end_header
0 0 0
2 0 0
2 2 0
0 2 0
4 0 1 2 3
`

// inFolder moves the test to a new folder that holds scan.ply, mesh.ply and rays.npy, and gives it its own settings.
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	ownSettings(t)
	writeText("scan.ply", scanPLY)
	writeText("mesh.ply", meshPLY)
	check(format.Write(t.Context(), "rays.npy", geom.NewArray([]float32{0.5, 0.5, 5, 0, 0, -1}, 1, 6)))
}

func ownSettings(t *testing.T) {
	name := map[string]string{"darwin": "HOME", "windows": "AppData"}[runtime.GOOS]
	if name == "" {
		name = "XDG_CONFIG_HOME"
	}
	t.Setenv(name, t.TempDir())
}

func writeText(path, text string) { check(os.WriteFile(path, []byte(text), 0o600)) }

func readArchive(t *testing.T, path string) map[string]geom.Array {
	archive := must(zip.OpenReader(path))
	folder := t.TempDir()
	check(os.CopyFS(folder, archive))
	check(archive.Close())
	arrays := map[string]geom.Array{}
	for _, name := range must(fs.Glob(os.DirFS(folder), "*.npy")) {
		arrays[strings.TrimSuffix(name, ".npy")] = must(format.ReadArray(t.Context(), filepath.Join(folder, name)))
	}
	return arrays
}

// requireArrays compares the named arrays of an archive: type, shape and values.
func requireArrays(t *testing.T, path string, want ...geom.NamedArray) {
	t.Helper()
	arrays := readArchive(t, path)
	for _, array := range want {
		if diff := cmp.Diff(array.Array, arrays[array.Name], cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 1e-5)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", array.Name, diff)
		}
	}
}

func named[T geom.Element](name string, data []T, shape ...int) geom.NamedArray {
	return geom.NamedArray{Name: name, Array: geom.NewArray(data, shape...)}
}

func readCloud(t *testing.T, path string) *geom.Cloud {
	file := must(format.Open(t.Context(), path, format.Options{}))
	defer func() { check(file.Close()) }()
	return must(file.Cloud(t.Context()))
}

// onTerminal returns what a command line that succeeds shows on standard error, if that is a terminal.
func onTerminal(ctx context.Context, t *testing.T, line string) string {
	var screen bytes.Buffer
	if status := (&app{stdout: io.Discard, stderr: &screen, terminal: true}).execute(ctx, strings.Fields(line)); status != 0 {
		t.Fatalf("%s gave status %d and %q", line, status, &screen)
	}
	return screen.String()
}
