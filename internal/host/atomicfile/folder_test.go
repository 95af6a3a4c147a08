package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAFolderGetsAllItsFilesOrNone(t *testing.T) {
	defer func() { drafts.abandoned = false }()
	folder, failure := filepath.Join(t.TempDir(), "tiles"), errors.New("failed")
	write := func(then func() error) error {
		return WriteFolder(folder, func(draft string) error {
			return errors.Join(os.WriteFile(filepath.Join(draft, "a"), nil, 0o600), os.WriteFile(filepath.Join(draft, "b"), nil, 0o600), then())
		})
	}
	names := func() []string {
		found, _ := fs.Glob(os.DirFS(folder), "*")
		return found
	}
	if err := write(func() error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	} else if _, err := os.Stat(folder); err == nil {
		t.Error("a failure left the folder")
	}
	if write(func() error {
		if Abandon(); len(names()) > 0 {
			t.Errorf("Abandon left %v", names())
		}
		return nil
	}) == nil {
		t.Error("an abandoned write went on")
	}
	drafts.abandoned = false
	succeed := func() error { return nil }
	if first, second := write(succeed), write(succeed); first != nil || second == nil || !slices.Equal(names(), []string{"a", "b"}) {
		t.Errorf("two writes gave %v and %v, and the files %v", first, second, names())
	}
}
