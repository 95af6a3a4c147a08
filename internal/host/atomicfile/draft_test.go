package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func TestAFileThatDoesNotReachTheDiskKeepsItsWholeGroupBack(t *testing.T) {
	folder, group := t.TempDir(), new(Group)
	for i := range 2 * cap(syncing) {
		if err := WriteAt(group.Collect(t.Context()), filepath.Join(folder, strconv.Itoa(i)), func(f *File) error {
			if i == cap(syncing) {
				return f.draft.Close() // so that its sync fails
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	if err := group.Publish(); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("got %v, want the failure of the sync", err)
	}
	group.Discard()
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("found %v (%v)", left, err)
	}
}
