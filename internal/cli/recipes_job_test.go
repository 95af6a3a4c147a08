package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// This stands in for Kubernetes: it runs the manifest's arguments and variables once for each index.
func TestTheJobsPodsTakeEachInputOnce(t *testing.T) {
	var job struct {
		Spec struct {
			Completions int
			Template    struct {
				Spec struct {
					Containers []struct {
						Args []string
						Env  []struct{ Name, Value string }
					}
				}
			}
		}
	}
	check(yaml.Unmarshal(must(os.ReadFile("../../deploy/job.yaml")), &job))
	pod := job.Spec.Template.Spec.Containers[0]
	for _, variable := range pod.Env {
		t.Setenv(variable.Name, variable.Value)
	}
	line := strings.NewReplacer("/data/", "", "--device=gpu", "--json").Replace(strings.Join(pod.Args, " "))

	const frames = 100
	inFolder(t)
	check(os.Mkdir("frames", 0o700))
	for i := range frames {
		writeText(fmt.Sprintf("frames/%d.xyz", i), "1 2 3\n")
	}
	taken := 0.0
	for index := range job.Spec.Completions {
		t.Setenv("JOB_COMPLETION_INDEX", strconv.Itoa(index))
		result := voxcast(t, line).succeeded(t)
		taken += result["ok"].(float64) + result["skipped"].(float64)
	}
	if outputs := must(filepath.Glob("voxels/*.npz")); taken != frames || len(outputs) != frames {
		t.Errorf("the pods took %v inputs and wrote %d outputs, want %d", taken, len(outputs), frames)
	}
}
