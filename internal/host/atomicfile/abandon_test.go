package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAbandonLeavesNoDraftAndAllowsNoNewOne(t *testing.T) {
	defer func() { drafts.abandoned = false }()
	folder := t.TempDir()
	path := filepath.Join(folder, "out")
	err := Write(path, func(io.Writer) error {
		Abandon()
		if left, err := os.ReadDir(folder); len(left) > 0 || err != nil {
			t.Errorf("%v is left; %v", left, err)
		}
		return nil
	})
	if err == nil || Check(path) == nil {
		t.Error("a write went on")
	}
}
