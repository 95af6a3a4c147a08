package gpu

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/host/atomicfile"
	"github.com/voxcast/voxcast/wgsl"
)

const verdictVersion = 1

// verdict is what is remembered of the trials of one model of GPU under one driver.
type verdict struct {
	Version int      `json:"version"`
	Adapter string   `json:"adapter"` // for whoever looks into the file
	Failed  []string `json:"failed"`
	// Seal is a hash of Failed and of all that it depends on, so a damaged verdict and an outdated one are alike.
	Seal string `json:"seal"`
}

// verdictFile is where a verdict is kept. Without a path it remembers nothing.
type verdictFile struct{ path, adapter, grounds string }

// verdictFolder is empty if there is none, or if the trials may run other shaders than ours.
func verdictFolder(ctx context.Context) string {
	folder, err := wgpu.VerdictFolder()
	if err != nil || ctx.Value(interceptorKey{}) != nil {
		return ""
	}
	return folder
}

func verdictFileIn(folder string, adapter *wgpu.Adapter, due []trial) verdictFile {
	if folder == "" {
		return verdictFile{}
	}
	who := fmt.Sprintf("%s (%04x:%04x); %s; %s", adapter.Name, adapter.VendorID, adapter.DeviceID, adapter.Backend, adapter.Driver)
	subject := who
	for _, t := range due {
		subject += "; " + t.name
	}
	return verdictFile{
		path:    filepath.Join(folder, digest(subject)+".json"),
		adapter: who,
		grounds: fmt.Sprintln(subject, wgpu.Version, systemBuild(), trialsVersion, trialShaders()),
	}
}

// trialShaders is a hash of the trials' shaders, and of all that those may include.
var trialShaders = sync.OnceValue(func() string {
	hash := sha256.New()
	for _, pattern := range []string{"gpu/*", "lib/*"} {
		names, _ := fs.Glob(wgsl.Files(), pattern) // the pattern is valid
		for _, name := range names {
			text, _ := fs.ReadFile(wgsl.Files(), name) // it is embedded
			hash.Write(text)
		}
	}
	return string(hash.Sum(nil))
})

func digest(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

func (f verdictFile) seal(failed []string) string {
	return digest(fmt.Sprintf("%s%q", f.grounds, failed))
}

func (f verdictFile) load() (failed []string, isKnown bool) {
	var v verdict
	text, err := os.ReadFile(f.path)
	if err != nil || json.Unmarshal(text, &v) != nil || v.Version != verdictVersion || v.Seal != f.seal(v.Failed) {
		return nil, false
	}
	return v.Failed, true
}

// store may fail, as in a read-only folder. The next start then only repeats the trials.
func (f verdictFile) store(failed []string) {
	if f.path == "" || os.MkdirAll(filepath.Dir(f.path), 0o755) != nil {
		return
	}
	_ = atomicfile.Write(f.path, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(verdict{verdictVersion, f.adapter, failed, f.seal(failed)})
	})
}
