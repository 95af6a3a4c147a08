package cli

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

// offers returns what a shell is told for a line that ends at the cursor: words, then the directive.
func offers(t *testing.T, line string) []string {
	return strings.Fields(voxcast(t, "__completeNoDesc", strings.Split(line, " ")...).stdout)
}

func TestCompletion(t *testing.T) {
	const orFiles, noFiles, folders = ":0", ":4", ":16"
	for line, want := range map[string][]string{
		"voxel":                               {"voxelize", noFiles},
		"voxelize ":                           {orFiles},
		"devices ":                            {noFiles},
		"voxelize a.las --max-p":              {"--max-points", noFiles},
		"voxelize a.las --size ":              {noFiles},
		"voxelize a.las -o ":                  {orFiles},
		"bench --save-input ":                 {folders},
		"downsample a.las --origin ":          {"min", "world", noFiles},
		"render a.las --mode=":                {"shaded", "depth", "depth16", "normal", "id", noFiles},
		"batch a --out b -- d":                {"denoise", "distance", "downsample", noFiles},
		"batch a --out b -- distance --sign ": {"auto", "parity", "winding", noFiles},
	} {
		if got := offers(t, line); !slices.Equal(got, want) {
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}

func TestCompletionOffersThisMachinesDevices(t *testing.T) {
	requireGPU(t)
	for line, want := range map[string]string{"grid a.las --device ": "cpu", "devices --use ": "gpu:0"} {
		if got := offers(t, line); !slices.Contains(got, want) {
			t.Errorf("%q offers %q, want %q among them", line, got, want)
		}
	}
}

func TestVersion(t *testing.T) {
	for _, line := range []string{"--version", "view --version"} {
		voxcast(t, line+" --json").printed(t, map[string]any{"go": runtime.Version()})
		if got := voxcast(t, line); got.status != 0 || !strings.HasPrefix(got.stdout, "voxcast ") || strings.Count(got.stdout, "\n") != 1 {
			t.Errorf("%s gave %+v, want one line", line, got)
		}
	}
}
