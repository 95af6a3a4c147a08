package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/voxcast/voxcast/internal/host/atomicfile"
)

func writing(content string, failure error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return errors.Join(err, failure)
	}
}

func wantOnly(t *testing.T, path, want string) {
	t.Helper()
	got, readErr := os.ReadFile(path)
	entries, listErr := os.ReadDir(filepath.Dir(path))
	if err := errors.Join(readErr, listErr); err != nil || string(got) != want || len(entries) != 1 {
		t.Errorf("found %q among %v (%v); want only %q", got, entries, err, want)
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := errors.Join(atomicfile.Write(path, writing("old", nil)), atomicfile.Check(path)); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("no space")
	if err := atomicfile.Write(path, writing("new", failure)); !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
	wantOnly(t, path, "old")
}

func TestReplacingKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix permissions and links")
	}
	path, link := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink(path, link), atomicfile.Write(link, writing("new", nil))); err != nil {
		t.Fatal(err)
	}
	wantOnly(t, path, "new")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v (%v); want mode 0600", info, err)
	}
}

func TestPartsComeInAnyOrderAndGapsAreZeros(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := atomicfile.WriteAt(t.Context(), path, func(file *atomicfile.File) error {
		_, late := file.WriteAt([]byte("end"), 4)
		_, early := file.WriteAt([]byte("go"), 0)
		return errors.Join(late, early)
	}); err != nil {
		t.Fatal(err)
	}
	wantOnly(t, path, "go\x00\x00end")
}

func TestAFullDiskIsNamedAndLeavesNoScratchFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := atomicfile.WriteAt(t.Context(), path, func(file *atomicfile.File) error {
		scratch, err := file.Scratch()
		if err != nil {
			return err
		}
		if info, err := scratch.Stat(); err != nil || (runtime.GOOS != "windows" && info.Mode().Perm() != 0o600) {
			t.Errorf("the scratch file is not private: %v, %v", info, err)
		}
		return &os.PathError{Op: "write", Path: scratch.Name(), Err: syscall.ENOSPC}
	})
	if !errors.Is(err, syscall.ENOSPC) || !strings.HasPrefix(err.Error(), "the disk is full") || strings.Contains(err.Error(), "scratch") {
		t.Errorf("got %v, want word of a full disk", err)
	}
	wantOnly(t, path, "old")
}

func TestAProtectedFileIsRefusedEvenToRoot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(path, []byte("old"), 0o400); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{atomicfile.Check(path), atomicfile.Write(path, writing("new", nil))} {
		if !errors.Is(err, os.ErrPermission) || !strings.Contains(err.Error(), "write-protected") {
			t.Errorf("got %v, want a refusal", err)
		}
	}
	wantOnly(t, path, "old")
}

func TestDanglingLinksAreWrittenThrough(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links")
	}
	t.Chdir(t.TempDir())
	// The second link's ".." starts from deep/links, and not from the folder that it is reached through.
	if err := errors.Join(os.MkdirAll("deep/links", 0o700), os.Mkdir("deep/data", 0o700), os.Symlink("deep/links", "links"),
		os.Symlink("links/second", "first"), os.Symlink("../data/out", "links/second"), os.Symlink("circle", "circle"),
		atomicfile.Write("first", writing("new", nil))); err != nil {
		t.Fatal(err)
	}
	wantOnly(t, "deep/data/out", "new")
	if _, err := os.Readlink("first"); err != nil || atomicfile.Check("circle") == nil {
		t.Errorf("the link was replaced (%v), or one to itself was accepted", err)
	}
}

func TestAGroupReplacesNothingUntilItIsPublished(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := atomicfile.Write(path, writing("old", nil)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"old", "new"} {
		var group atomicfile.Group
		err := atomicfile.WriteAt(group.Collect(t.Context()), path, func(file *atomicfile.File) error {
			_, err := file.WriteAt([]byte("new"), 0)
			return err
		})
		if want == "new" {
			err = errors.Join(err, group.Publish())
		}
		if group.Discard(); err != nil {
			t.Fatal(err)
		}
		wantOnly(t, path, want)
	}
}
