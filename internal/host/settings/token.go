package settings

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/voxcast/voxcast/internal/host/scratch"
)

const (
	tokenName    = "viewer-token.json"
	tokenVersion = 1
)

var soundToken = regexp.MustCompile(`^[A-Z2-7]{26,}$`)

type storedToken struct {
	Version int    `json:"version"`
	Token   string `json:"token"`
}

// ViewerToken returns this user's secret for the viewer. It makes a new one if the file is missing, damaged or open to
// others. With an error it still returns a token, which is not kept.
func ViewerToken() (string, error) {
	fresh := rand.Text()
	settings, err := location()
	if err != nil {
		return fresh, err
	}
	path := filepath.Join(filepath.Dir(settings), tokenName)
	var kept storedToken
	if content, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(content, &kept) // What is damaged is replaced below.
	}
	switch {
	case kept.Version > tokenVersion:
		return fresh, fmt.Errorf("%s: %w", path, errNewer)
	case kept.Version == tokenVersion && soundToken.MatchString(kept.Token) && isPrivate(path):
		return kept.Token, nil
	}
	return fresh, saveToken(path, fresh)
}

func saveToken(path, token string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	folder, err := scratch.New(filepath.Dir(path), "token")
	if err != nil {
		return err
	}
	defer func() { _ = folder.Remove() }() // If it stays, the next run removes it.
	draft := filepath.Join(folder.Path, tokenName)
	if err := os.WriteFile(draft, fmt.Appendf(nil, "{\"version\":%d,\"token\":%q}\n", tokenVersion, token), 0o600); err != nil {
		return err
	}
	if !isPrivate(draft) {
		return errors.New("other users can read every file in " + filepath.Dir(path))
	}
	return os.Rename(draft, path)
}

// isPrivate trusts Windows, where a user's folder for settings is closed to others and files have no such modes.
func isPrivate(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode().Perm()&0o077 == 0 || runtime.GOOS == "windows")
}
