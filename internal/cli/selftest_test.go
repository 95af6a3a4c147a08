package cli

import (
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/wgsl"
)

// intercepted is voxcast with each launch passed through intercept.
func intercepted(t *testing.T, line string, intercept gpu.Interceptor) outcome {
	return voxcastWith(gpu.WithInterceptor(t.Context(), intercept), line)
}

func TestSelftestChecksAndTimesADevice(t *testing.T) {
	got := voxcast(t, "selftest --json --device cpu").printed(t, map[string]any{"device": "cpu", "passed": true})
	var result selftestResult
	check(json.Unmarshal([]byte(got.stdout), &result))
	summary := describeSelftest(result.Devices)
	for _, w := range workload.Quick() {
		if !strings.Contains(summary, w.Name) || strings.Contains(summary, "Inf") || strings.Contains(summary, "FAILED") {
			t.Errorf("want a rate for %s in:\n%s", w.Name, summary)
		}
	}
}

func TestSelftestNamesTheDeviceAndTheCheckThatFail(t *testing.T) {
	requireGPU(t)
	// A LiDAR gets the variant that makes the rays of a flat image. The other checks fail at once for want of their
	// shaders, which would be slow to compile.
	got := intercepted(t, "selftest --json --no-bench --device cpu,gpu", func(kernel gpu.Kernel) (gpu.Kernel, fs.FS) {
		if kernel.File == "trace/sensor_rays" {
			kernel.Defines = ""
		} else if !strings.HasPrefix(kernel.File, "gpu/") {
			return kernel, fstest.MapFS{}
		}
		return kernel, wgsl.Files()
	})
	var result selftestResult
	check(json.Unmarshal([]byte(got.stdout), &result))
	if got.status != exitFailed || result.Passed || len(result.Devices) != 2 {
		t.Fatalf("got %+v, want a failure and a result for both devices", got)
	}
	for _, device := range result.Devices {
		if device.Passed != (device.ID == "cpu") {
			t.Errorf("%s: passed is %v", device.ID, device.Passed)
		}
		if summary := describeSelftest([]testedDevice{device}); !device.Passed {
			got.noted(t, device.ID+" ("+device.Name+`) failed "`, `"sensors"`, "doctor")
			if !strings.Contains(summary, "FAILED sensors: a LiDAR's rays") {
				t.Errorf("the summary does not say what is wrong:\n%s", summary)
			}
		}
	}
}

func TestOnlyTheChecksThatFailAreNamed(t *testing.T) {
	device := testedDevice{ID: "gpu:0", Name: "A", Checks: []checkResult{{"sort", true, ""}, {"sensors", false, "wrong"}}}
	summary := describeSelftest([]testedDevice{device})
	if !slices.Equal(device.failedChecks(), []string{`"sensors"`}) || summary != "gpu:0 (A): 1 of 2 checks passed\n  FAILED sensors: wrong" {
		t.Errorf("the failures are %v, and the summary is %q", device.failedChecks(), summary)
	}
}
