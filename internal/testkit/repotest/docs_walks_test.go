package repotest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var savedFile = regexp.MustCompile("(?ms)Save this as `(\\S+)`:\n\n```go\n(.*?)^```$")

// The files are laid over the repository, which stays as it is.
func TestTheWalkThroughsCompile(t *testing.T) {
	save := func(content []byte) string {
		file := filepath.Join(t.TempDir(), "saved")
		must(file, os.WriteFile(file, content, 0o600))
		return file
	}
	files, folders := map[string]string{}, []string{}
	for _, page := range must(filepath.Glob(root + "docs/internals/adding-*.md")) {
		for _, found := range savedFile.FindAllSubmatch(must(os.ReadFile(page)), -1) {
			if name := string(found[1]); !strings.HasSuffix(name, "_test.go") {
				files[name], folders = save(found[2]), append(folders, "./"+path.Dir(name))
			}
		}
	}
	overlay := save(must(json.Marshal(map[string]any{"Replace": files})))
	build := exec.CommandContext(t.Context(), "go", append([]string{"build", "-overlay", overlay}, folders...)...)
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil || len(files) == 0 {
		t.Errorf("building %d files of docs/internals/adding-*.md: %v\n%s", len(files), err, output)
	}
}
