//go:build unix

package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// The samples are what this line left after a run without south.ply, and one with it.
const (
	sampleLine  = "batch in --out out --device cpu -- distance --query signed --points points.xyz"
	sampleState = "out/.voxcast-batch-0-of-1.state"
)

var sampleFolder = must(filepath.Abs("../run/batch/testdata"))

func runSampleBatch(t *testing.T) {
	inFolder(t)
	check(os.Mkdir("in", 0o750))
	writeText("points.xyz", "1 1 1\n")
	for _, inputs := range []map[string]string{{"in/north é.ply": meshPLY, "in/empty.ply": ""}, {"in/south.ply": meshPLY}} {
		for path, text := range inputs {
			writeText(path, text)
			check(os.Chtimes(path, time.Time{}, time.Unix(1_700_000_000, 0)))
		}
		voxcast(t, sampleLine)
	}
}

func TestAReportKeepsTheKeysOfVersion1(t *testing.T) {
	runSampleBatch(t)
	got := reportIn("out/report.jsonl")
	for input, line := range reportIn(filepath.Join(sampleFolder, "report-v1.jsonl")) {
		for key, want := range line {
			value, form := got[input][key], "%#v"
			if strings.Contains(" seconds device_name warnings error ", " "+key+" ") {
				form = "%T"
			}
			if fmt.Sprintf(form, value) != fmt.Sprintf(form, want) {
				t.Errorf("%s: %s is %v, and was %v", input, key, value, want)
			}
		}
	}
}

// restoreSampleState also puts stand-ins for the outputs that it lists. A file's time of status change cannot be set,
// so that alone is taken from the run just made.
func restoreSampleState(name string) {
	state := must(os.ReadFile(filepath.Join(sampleFolder, name)))
	for _, input := range regexp.MustCompile(`("input":"[^"]*","input_stamp":"\d+:\d+:)\d+`).FindAllSubmatch(must(os.ReadFile(sampleState)), -1) {
		state = regexp.MustCompile(regexp.QuoteMeta(string(input[1]))+`\d+`).ReplaceAllLiteral(state, input[0])
	}
	check(os.WriteFile(sampleState, state, 0o600))
	for i, stamp := range regexp.MustCompile(`"stamp":"(.*?)"`).FindAllSubmatch(state, -1) {
		var size, modified int64
		must(fmt.Sscanf(string(stamp[1]), "%d:%d", &size, &modified))
		path := []string{"out/north é.npz", "out/south.npz"}[i]
		check(os.WriteFile(path, make([]byte, size), 0o600))
		check(os.Chtimes(path, time.Time{}, time.Unix(0, modified)))
	}
}

func TestWorkOfVersion1IsSkipped(t *testing.T) {
	runSampleBatch(t)
	restoreSampleState("state-v1.jsonl")
	voxcast(t, sampleLine)
	got, sample := reportIn("out/report.jsonl"), reportIn(filepath.Join(sampleFolder, "report-v1.jsonl"))
	for _, input := range []string{"in/north é.ply", "in/south.ply"} {
		sample[input]["status"], sample[input]["seconds"] = "skipped", 0.0
		delete(got[input], "outdated")
		if diff := cmp.Diff(sample[input], got[input]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", input, diff)
		}
	}
}

func TestWorkOfVersion2IsSkipped(t *testing.T) {
	runSampleBatch(t)
	restoreSampleState("state-v2.jsonl")
	if got := voxcast(t, sampleLine); !strings.Contains(got.stdout, "0 done, 2 skipped") {
		t.Errorf("got %+v", got)
	}
}

func TestWorkFromBeforeAFixIsNamedUntilItIsRedone(t *testing.T) {
	runSampleBatch(t)
	restoreSampleState("state-v1.jsonl")
	check(os.Remove("in/empty.ply"))
	for range 2 {
		voxcast(t, sampleLine+" --json").printed(t, map[string]any{"skipped": 2, "outdated": []string{"in/north é.ply", "in/south.ply"}}).
			noted(t, "in/north é.ply, in/south.ply", "right inside", "--redo-outdated")
	}
	redo := strings.Replace(sampleLine, " -- ", " --redo-outdated --json -- ", 1)
	voxcast(t, redo).printed(t, map[string]any{"ok": 2, "outdated": []string{}})
	voxcast(t, redo).printed(t, map[string]any{"skipped": 2, "outdated": []string{}})
}

func TestANewerStateIsRefusedAndKept(t *testing.T) {
	runSampleBatch(t)
	restoreSampleState("state-v1.jsonl")
	sample := must(os.ReadFile(sampleState))
	for _, newer := range []string{string(bytes.ReplaceAll(sample, []byte(`"version":1`), []byte(`"version":3`))), `{"input":[],"version":3}`} {
		writeText(sampleState, newer)
		outputs, report := archivesIn("out"), must(os.ReadFile("out/report.jsonl"))
		voxcast(t, sampleLine).failed(t, exitFailed, sampleState, "version 3")
		if string(must(os.ReadFile(sampleState))) != newer || !bytes.Equal(must(os.ReadFile("out/report.jsonl")), report) || !cmp.Equal(archivesIn("out"), outputs) {
			t.Error("the refused run changed the folder")
		}
	}
}

// The digests are those that the first release stored for these lines. Another would redo a finished batch.
func TestCommandsKeepTheDigestsOfVersion1(t *testing.T) {
	inFolder(t)
	writeText("a.bin", string(make([]byte, 48)))
	writeText("beams.txt", "-5\n0\n5\n")
	for line, digest := range map[string]string{
		"scan.ply -- voxelize --size 1 --padded --max-points=2 --channels points --channels points --point-voxels=false": "102d62a523ef893617905ee4ff65ca4b",
		"a.bin --ext ply -- convert --columns 6":                                      "756e25b2235706339c7d33d0bcfee086",
		"mesh.ply -- cast --lidar beams.txt --lidar-columns 4":                        "7408d4d5c96db7e9e4617054909cca91",
		"mesh.ply -- cast :demo --size 5 --lidar vlp16 --lidar-columns 4 --eye=1,1,1": "60066bccf2dce9f7c760ae5b1d05b747",
		"mesh.ply --ext binvox -- grid --solid --size 1":                              "7a61406bd19d7ea250c602b840203a82",
	} {
		voxcast(t, "batch --out out --device auto --json "+line).succeeded(t)
		if state := string(must(os.ReadFile(sampleState))); !strings.Contains(state, `"job":"`+digest) {
			t.Errorf("%s stored %s", line, state)
		}
	}
}
