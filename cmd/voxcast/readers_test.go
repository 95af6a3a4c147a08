package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestOtherProgramsReadWhatWeMeant(t *testing.T) {
	readers := os.Getenv("VOXCAST_READERS")
	if readers == "" {
		sharedtest.Missing(t, "PDAL, laspy and Open3D", "VOXCAST_READERS is not set; use make test on Linux for x86-64")
	}
	program := filepath.Join(t.TempDir(), "voxcast")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	check := exec.CommandContext(t.Context(), filepath.Join(readers, "bin", "python"), "-B", "../../scripts/read-back.py", program)
	check.Env = append(os.Environ(), "PATH="+filepath.Join(readers, "bin"), "PROJ_DATA="+filepath.Join(readers, "share", "proj"))
	if output, err := check.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
}
