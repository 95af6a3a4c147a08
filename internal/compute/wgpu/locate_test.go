package wgpu

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func fakeLibrary(t *testing.T, source string) string {
	if _, err := exec.LookPath("cc"); err != nil {
		sharedtest.Missing(t, "a C compiler", err)
	}
	path := filepath.Join(t.TempDir(), LibraryName())
	compile := exec.Command("cc", "-shared", "-fPIC", "-x", "c", "-o", path, "-")
	compile.Stdin = strings.NewReader(source)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

func TestANamedLibraryThatIsUnusableIsReported(t *testing.T) {
	text := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(text, []byte("not a library"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, path := range map[string]string{
		"absent.so":          filepath.Join(t.TempDir(), "absent.so"),
		"notes.txt":          text,
		"is not wgpu-native": fakeLibrary(t, "int other;"),
		"is wgpu-native 29":  fakeLibrary(t, "unsigned wgpuGetVersion(void) { return 29u << 24; }"),
		"is incomplete":      fakeLibrary(t, "unsigned wgpuGetVersion(void) { return 27u << 24; }"),
	} {
		t.Setenv("VOXCAST_WGPU_LIB", path)
		if _, err := findLibrary(); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want an error with %q and the path", err, want)
		}
	}
}

func TestALoadersComplaintBecomesOneLineWithARemedy(t *testing.T) {
	for said, want := range map[string]string{
		"libgcc_s.so.1: cannot open shared object file: No such file or directory":         "/a/w needs libgcc_s.so.1, which this system lacks; install the package",
		"/a/w: cannot open shared object file: No such file or directory":                  "No such file or directory; run setup",
		"/lib/libc.so.6: version `GLIBC_2.34' not found (required by /a/w)":                "needs GLIBC_2.34, which this system lacks; update the system",
		"dlopen(/a/w, 0x0006): Library not loaded: @rpath/libc++.1.dylib\n  Reason: none":  "needs @rpath/libc++.1.dylib, which",
		"dlopen(/a/w, 6): no suitable image found.  Did find:\n\t/a/w: wrong architecture": "Did find: /a/w: wrong architecture; run setup",
	} {
		if got := WithRemedy(explainLoader("/a/w", said), "run setup").Error(); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestLoadingLeavesTheEnvironmentAlone(t *testing.T) {
	before := slices.Sorted(slices.Values(os.Environ()))
	if _, err := Adapters(); err != nil {
		sharedtest.Missing(t, "the GPU runtime", err)
	}
	if after := slices.Sorted(slices.Values(os.Environ())); !slices.Equal(before, after) {
		t.Errorf("there were %d variables, and now there are %d or they differ", len(before), len(after))
	}
}
