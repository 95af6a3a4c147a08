package format_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func TestAFileThatIsRewrittenWhileOpenIsRefused(t *testing.T) {
	for _, extension := range []string{".ply", ".las", ".xyz", ".npy"} {
		path, other := filepath.Join(t.TempDir(), "a"+extension), filepath.Join(t.TempDir(), "b"+extension)
		if err := errors.Join(format.Write(t.Context(), path, geom.NewCloud([]float32{1, 2, 3})),
			format.Write(t.Context(), other, geom.NewCloud([]float32{4, 5, 6})), os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))); err != nil {
			t.Fatal(err)
		}
		file, err := format.Open(t.Context(), path, format.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var during error
		for _, during = range file.Pieces(t.Context()) {
			if content, err := os.ReadFile(other); errors.Join(err, os.WriteFile(path, content, 0o600)) != nil {
				t.Fatal("the file was not rewritten")
			}
		}
		_, after := file.Cloud(t.Context())
		for _, err := range []error{during, after} {
			if err == nil || !strings.HasPrefix(err.Error(), path+": the file has changed") || !file.Changed() {
				t.Errorf("%s: got %v", extension, err)
			}
		}
		if err := file.Close(); err != nil {
			t.Error(err)
		}
	}
}
