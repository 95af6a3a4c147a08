//go:build unix

package settings

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestATokenIsKeptOnlyWhileItIsSoundAndPrivate(t *testing.T) {
	sample, err := os.ReadFile("testdata/viewer-token-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	const old = "SAMPLESAMPLESAMPLESAMPLE27"
	for _, c := range []struct {
		content          string
		mode             os.FileMode
		isOld, isRefused bool
	}{
		{string(sample), 0o600, true, false},
		{string(sample), 0o640, false, false},
		{`{"version":1,"token":""}`, 0o600, false, false},
		{"damaged", 0o600, false, false},
		{strings.Replace(string(sample), ":1", ":2", 1), 0o600, false, true},
	} {
		t.Setenv("HOME", t.TempDir())
		t.Setenv("XDG_CONFIG_HOME", "")
		settings, _ := location()
		path := filepath.Join(filepath.Dir(settings), tokenName)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(c.content), 0o600), os.Chmod(path, c.mode)); err != nil {
			t.Fatal(err)
		}
		first, err := ViewerToken()
		second, _ := ViewerToken()
		after, _ := os.ReadFile(path)
		if !soundToken.MatchString(first) || (first == old) != c.isOld || (err != nil) != c.isRefused || (first != second) != c.isRefused ||
			!isPrivate(path) || c.isRefused && string(after) != c.content {
			t.Errorf("%+v gave %s, %v, then %s, and left %s", c, first, err, second, after)
		}
	}
}
