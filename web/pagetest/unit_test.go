package pagetest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// unitTests is left out of the program, as go:embed does with every name that starts with an underscore.
const unitTests = "_tests/"

func TestLogicThatNeedsNoBrowser(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		sharedtest.Missing(t, "Node.js (put node on PATH)", err)
	}
	var files []string
	check(t, fs.WalkDir(os.DirFS("../static"), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".test.js") {
			files = append(files, filepath.Join("../static", name))
			if !strings.HasPrefix(name, unitTests) {
				t.Errorf("%s would be embedded in the program; move it to web/static/%s", name, unitTests)
			}
		}
		return err
	}))
	if len(files) == 0 {
		t.Fatal("the page has no unit tests")
	}
	if report, err := exec.CommandContext(t.Context(), node, append([]string{"--test", "--test-reporter=spec"}, files...)...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, report)
	}
}
