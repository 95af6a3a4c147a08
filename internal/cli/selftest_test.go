package cli

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/workload"
	"github.com/voxcast/voxcast/wgsl"
)

// intercepted is voxcast with each launch passed through intercept.
func intercepted(t *testing.T, line string, intercept gpu.Interceptor) outcome {
	var stdout, stderr bytes.Buffer
	status := run(gpu.WithInterceptor(t.Context(), intercept), strings.Fields(line), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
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
	// A LiDAR gets the variant that makes the rays of a flat image.
	got := intercepted(t, "selftest --json --no-bench --device cpu,gpu", func(kernel gpu.Kernel) (gpu.Kernel, fs.FS) {
		if kernel.File == "sensor_rays" {
			kernel.Defines = ""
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
			got.noted(t, device.ID+" ("+device.Name+`) failed "sensors";`, "doctor")
			if !strings.Contains(summary, "FAILED sensors: a LiDAR's rays") {
				t.Errorf("the summary does not say what is wrong:\n%s", summary)
			}
		}
	}
}
