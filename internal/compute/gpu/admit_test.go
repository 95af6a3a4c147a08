package gpu

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/wgsl"
)

func soundAdapter(t *testing.T) *wgpu.Adapter {
	adapters, err := wgpu.Adapters()
	for _, adapter := range adapters {
		var d *Device
		if d, err = Open(t.Context(), adapter, Options{}); err == nil {
			d.Close()
			return adapter
		}
	}
	sharedtest.Missing(t, "a usable adapter", err)
	return nil
}

// verdictOf returns the flags that a device opens with, or its error.
func verdictOf(ctx context.Context, adapter *wgpu.Adapter, folder string) string {
	d, err := Open(ctx, adapter, Options{verdicts: folder})
	if err != nil {
		return err.Error()
	}
	defer d.Close()
	return strings.Join(d.flags, " ")
}

// A trial that a sound device fails would cost every user a feature, without a word.
func TestASoundDeviceKeepsAllItsFeatures(t *testing.T) {
	adapter := soundAdapter(t)
	var want []string
	for _, due := range trialsFor(adapter, false) {
		want = append(want, strings.Fields(due.flag)...)
	}
	if got := verdictOf(t.Context(), adapter, t.TempDir()); got != strings.Join(want, " ") {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAVerdictIsRememberedUntilItCannotBeTrusted(t *testing.T) {
	adapter, folder := soundAdapter(t), filepath.Join(t.TempDir(), "new")
	tries := func(adapter *wgpu.Adapter, folder string) (tried bool) {
		t.Helper()
		d, err := Open(WithInterceptor(t.Context(), func(k Kernel) (Kernel, fs.FS) {
			tried = tried || k != serialKernel
			return k, wgsl.Files()
		}), adapter, Options{verdicts: folder, Minimal: true})
		succeed(t, err)
		d.Close()
		return tried
	}
	if !tries(adapter, folder) || tries(adapter, folder) {
		t.Fatal("want trials at the first start only")
	}
	file := verdictFileIn(folder, adapter, trialsFor(adapter, true))
	whole, err := os.ReadFile(file.path)
	succeed(t, err)
	for _, damaged := range []string{"", string(whole[:len(whole)/2]), strings.Replace(string(whole), "null", `["loops"]`, 1)} {
		succeed(t, os.WriteFile(file.path, []byte(damaged), 0o600))
		if !tries(adapter, folder) || tries(adapter, folder) {
			t.Errorf("%q was believed, or not replaced", damaged)
		}
	}
	updated := *adapter
	updated.Driver += ".1"
	if !tries(&updated, folder) {
		t.Error("a new driver was not tried")
	}
	if _, isKnown := verdictFileIn(folder, adapter, trialsFor(adapter, true)[:1]).load(); isKnown {
		t.Error("the verdict holds for other trials")
	}
	if unwritable := filepath.Join(file.path, "below"); !tries(adapter, unwritable) {
		t.Error("a folder that cannot be written held a verdict")
	}
	file.store([]string{"pinned"})
	if _, err := Open(t.Context(), adapter, Options{verdicts: folder, Minimal: true}); !errors.Is(err, ErrFaultyDriver) {
		t.Errorf("after a failure was remembered: got %v", err)
	}
	file.grounds += "a later version of a shader"
	if _, isKnown := file.load(); isKnown {
		t.Error("the verdict outlived its grounds")
	}
}

func TestAVerdictIsWholeWhileOthersStoreIt(t *testing.T) {
	file := verdictFileIn(t.TempDir(), &wgpu.Adapter{Name: "test"}, trials)
	file.store([]string{"f64"})
	var starts sync.WaitGroup
	for range 4 {
		starts.Go(func() {
			for range 5 {
				file.store([]string{"f64"})
				if failed, _ := file.load(); !slices.Equal(failed, []string{"f64"}) {
					t.Errorf("got %q", failed)
				}
			}
		})
	}
	starts.Wait()
}

func TestAKilledTrialIsNoVerdict(t *testing.T) {
	d := openAs(t, func(traits *Traits) { traits.Numbered = true })
	if failed, err := d.try(befalling(t.Context(), Submitting, 0, Kill), trials[:1]); failed != nil || !errors.Is(err, ErrDeviceLost) {
		t.Errorf("got %q and %v, want only a loss", failed, err)
	}
}

func TestOnlyAFailureThatRepeatsIsRemembered(t *testing.T) {
	d := openAs(t, asItIs)
	for _, failures := range []int{1, 2} {
		for _, flaky := range []trial{{name: "needed", fault: "errs"}, {name: "optional", flag: "OPTIONAL"}} {
			runs := 0
			flaky.passes = func(j *Job) bool {
				if runs++; runs <= failures && flaky.flag != "" {
					j.fail(runtimeError("the compiler was interrupted"))
				}
				return runs > failures
			}
			due := []trial{flaky}
			file := verdictFileIn(t.TempDir(), &wgpu.Adapter{Name: "test"}, due)
			admitted := func() bool {
				d.flags = nil
				return d.admit(t.Context(), due, file) == nil && (flaky.flag == "" || slices.Contains(d.flags, flaky.flag))
			}
			if first, next := admitted(), admitted(); first || next != (failures == 1) {
				t.Errorf("the %s trial failed %d times: admitted is %v at once, and %v at the next start", flaky.name, failures, first, next)
			}
		}
	}
}

func FuzzVerdict(f *testing.F) {
	file := verdictFileIn(f.TempDir(), &wgpu.Adapter{Name: "test"}, trials)
	f.Add(`{"version":1,"failed":["f64"],"seal":"` + file.seal([]string{"f64"}) + `"}`)
	f.Fuzz(func(t *testing.T, text string) {
		succeed(t, os.WriteFile(file.path, []byte(text), 0o600))
		if failed, isKnown := file.load(); isKnown && !slices.Equal(failed, []string{"f64"}) {
			t.Errorf("%q passed for the verdict %q", text, failed)
		}
	})
}
