package settings

import (
	_ "embed"
	"errors"
	"os"
	"strings"
	"testing"
)

//go:embed testdata/settings-v1.json
var sample string

// savedAs gives the test its own settings file, with content in it.
func savedAs(t *testing.T, content string) string {
	for _, name := range []string{"XDG_CONFIG_HOME", "HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	if got, err := Load(); got != (Settings{}) || err != nil {
		t.Fatalf("with no file, got %v, %v", got, err)
	}
	if err := Save(Settings{}); err != nil {
		t.Fatal(err)
	}
	path, err := location()
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestVersion1IsRead(t *testing.T) {
	savedAs(t, sample)
	if got, err := Load(); got != (Settings{Device: "cpu"}) || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDamagedSettingsAreNamedAndCanBeReplaced(t *testing.T) {
	for _, content := range []string{"", `{"version": 1, "dev`, `{"device": "cpu"}`, `{"version": 1, "device": 3}`} {
		path := savedAs(t, content)
		if _, err := Load(); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v, want an error with the path", content, err)
		}
		if err := Save(Settings{Device: "cpu"}); err != nil {
			t.Fatal(err)
		}
		if got, err := Load(); got.Device != "cpu" || err != nil {
			t.Errorf("%q: after saving, got %v, %v", content, got, err)
		}
	}
}

func TestNewerSettingsAreKept(t *testing.T) {
	for _, content := range []string{strings.Replace(sample, `"version":1`, `"version":2`, 1), `{"device": ["gpu:0", "gpu:1"], "version": 2}`} {
		path := savedAs(t, content)
		if _, err := Load(); !errors.Is(err, errNewer) {
			t.Errorf("loading gave %v, want a refusal", err)
		}
		if err := Save(Settings{Device: "gpu"}); !errors.Is(err, errNewer) {
			t.Errorf("saving gave %v, want a refusal", err)
		}
		if got, err := os.ReadFile(path); string(got) != content || err != nil {
			t.Errorf("the file now holds %q, %v", got, err)
		}
	}
}

func TestTheVersionMayBeWrittenWithDecimals(t *testing.T) {
	savedAs(t, `{"version": 1.0, "device": "cpu"}`)
	if got, err := Load(); got.Device != "cpu" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}
