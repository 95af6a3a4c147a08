package install

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

const downloadTimeout = 10 * time.Minute

// release is a zip file that is trusted only if it has the pinned sum. The zero value means that there is none.
type release struct {
	url, sha256 string
}

func makersRelease(goos, goarch string) release {
	pin, ok := map[string]struct{ target, sha256 string }{
		"linux/amd64":   {"linux-x86_64", "271481ef76fbf3ea09631a6079e9493636ecf813cd9c92306c44a1a452991ba1"},
		"linux/arm64":   {"linux-aarch64", "a2f22248200997b69373273b10d50a58164f6ed840877289f3e46bff317b134e"},
		"darwin/arm64":  {"macos-aarch64", "15367c26fdbe6892db35007d39f3883593384e777360b70e6bd704cb5dedde53"},
		"darwin/amd64":  {"macos-x86_64", "660fe9be59b555ec1d7c839e5cf8b6c71762938af61ab444a7a58dd87970dba2"},
		"windows/amd64": {"windows-x86_64-msvc", "f14ca334b4d253881bde2605bd147f332178d705f56fbd74f81458797c77fce1"},
	}[goos+"/"+goarch]
	if !ok {
		return release{}
	}
	const pattern = "https://github.com/gfx-rs/wgpu-native/releases/download/v%s/wgpu-%s-release.zip"
	return release{url: fmt.Sprintf(pattern, wgpu.Version, pin.target), sha256: pin.sha256}
}

func (r release) download(ctx context.Context, path string) (err error) {
	if r == (release{}) {
		return errors.New("wgpu-native has no release for this system")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: downloadTimeout}).Do(request)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", r.url, response.Status)
	}
	hash := sha256.New()
	if err := save(io.TeeReader(response.Body, hash), path); err != nil {
		return fmt.Errorf("%s: %w", r.url, err)
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); sum != r.sha256 {
		return fmt.Errorf("%s has SHA-256 %s, not the pinned %s", r.url, sum, r.sha256)
	}
	return nil
}
