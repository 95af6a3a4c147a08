package repotest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// The manual's links are checked too, so a sample that it lists cannot be deleted.
func TestEachSampleOfStoredDataIsListedAndTested(t *testing.T) {
	tree, page := os.DirFS(root), string(must(os.ReadFile(root+"docs/reference/compatibility.md")))
	var tests strings.Builder
	for _, path := range must(doublestar.Glob(tree, "{format,internal,web}/**/*{_test.go,.test.js}")) {
		tests.Write(must(os.ReadFile(root + path)))
	}
	samples := must(doublestar.Glob(tree, "{format,internal,web}/**/testdata/*-v[0-9]*.*"))
	if len(samples) == 0 {
		t.Fatal("no sample was found")
	}
	for _, path := range samples {
		if !strings.Contains(page, "(../../"+path+")") {
			t.Errorf("docs/reference/compatibility.md does not list %s", path)
		}
		if !strings.Contains(tests.String(), filepath.Base(path)) {
			t.Errorf("no test opens %s", path)
		}
	}
}
