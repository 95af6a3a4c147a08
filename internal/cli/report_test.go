package cli

import (
	"strings"
	"testing"
)

func TestSeveralDevicesReportTheirShares(t *testing.T) {
	requireGPU(t)
	withMeshes(t)
	const line = "distance cube.obj --resolution 4 --device "
	result := voxcast(t, line+"gpu,cpu --json").succeeded(t)
	first, second, _ := strings.Cut(result["device"].(string), ",")
	if shares, _ := result["shares"].(map[string]any); shares[first] != 1.0 || shares[second] != 0.0 {
		t.Errorf("got %v, want all of so short a job on the first device", result)
	}
	if got := voxcast(t, line+"gpu,cpu").stdout; !strings.Contains(got, first+" 100.0%, "+second+" 0.0%") {
		t.Errorf("the summary is %q", got)
	}
	if result := voxcast(t, line+"cpu --json").succeeded(t); result["shares"] != nil {
		t.Errorf("one device has the shares %v", result["shares"])
	}
}
