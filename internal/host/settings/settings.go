// Package settings keeps the user's saved choices in a versioned file.
package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/voxcast/voxcast/internal/host/atomicfile"
)

const version = 1

var errNewer = errors.New("a newer Voxcast wrote it; upgrade, or delete the file")

// Settings are the saved choices. The zero value means that nothing was saved.
type Settings struct {
	// Device is the spec to use when neither a flag nor the environment gives one.
	Device string `json:"device,omitempty"`
}

type stored struct {
	Version float64 `json:"version"`
	Settings
}

func location() (string, error) {
	folder, err := os.UserConfigDir()
	return filepath.Join(folder, "voxcast", "settings.json"), err
}

// Load returns the saved settings.
func Load() (Settings, error) {
	path, err := location()
	if err != nil {
		return Settings{}, nil // a user without a home has saved nothing
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Settings{}, nil
	}
	if err != nil {
		return Settings{}, err
	}
	var file stored
	err = json.Unmarshal(content, &file)
	switch {
	case file.Version > version:
		return Settings{}, fmt.Errorf("%s: %w", path, errNewer)
	case err != nil || file.Version != version:
		return Settings{}, fmt.Errorf("%s: the settings are damaged; run `voxcast devices --use auto` to reset them", path)
	}
	return file.Settings, nil
}

// Save replaces the saved settings, unless a newer version wrote them.
func Save(settings Settings) error {
	path, err := location()
	if err != nil {
		return fmt.Errorf("there is no folder for settings: %w", err)
	}
	if _, err := Load(); errors.Is(err, errNewer) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	err = atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(stored{version, settings}) })
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
