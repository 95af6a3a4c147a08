package spill

import (
	"os"
	"os/exec"
	"testing"
)

func TestAProcessThatEndsWithoutClosingLeavesNoFile(t *testing.T) {
	if os.Getenv("SPILL_AND_EXIT") != "" {
		file, err := Create()
		if err != nil {
			t.Fatal(err)
		}
		got := make([]byte, 3)
		if _, err := file.Append([]byte("points")); err != nil {
			t.Fatal(err)
		}
		if _, err := file.ReadAt(got, 2); err != nil || string(got) != "int" {
			t.Fatalf("read %q, %v", got, err)
		}
		os.Exit(7)
	}
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	child := exec.CommandContext(t.Context(), program, "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "SPILL_AND_EXIT=1", "TMPDIR="+folder, "TMP="+folder)
	if output, err := child.CombinedOutput(); child.ProcessState.ExitCode() != 7 {
		t.Fatalf("%v\n%s", err, output)
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("%v is left; %v", left, err)
	}
}
