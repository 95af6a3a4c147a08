package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// build returns the path of the command.
func build(t *testing.T) string {
	program := filepath.Join(t.TempDir(), "voxcast")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return program
}

func TestOtherProgramsReadWhatWeMeant(t *testing.T) {
	readers := os.Getenv("VOXCAST_READERS")
	if readers == "" {
		sharedtest.Missing(t, "PDAL, laspy and Open3D", "VOXCAST_READERS is not set; use make test on Linux for x86-64")
	}
	program := build(t)
	run := func(t *testing.T, script string, files ...string) {
		t.Helper()
		check := exec.CommandContext(t.Context(), filepath.Join(readers, "bin", "python"), append([]string{"-B", "../../scripts/" + script, program}, files...)...)
		check.Env = append(os.Environ(), "PATH="+filepath.Join(readers, "bin"), "PROJ_DATA="+filepath.Join(readers, "share", "proj"))
		if output, err := check.CombinedOutput(); err != nil {
			t.Fatalf("%v:\n%s", err, output)
		}
	}
	t.Run("generated", func(t *testing.T) {
		t.Parallel()
		run(t, "read-back.py")
	})
	t.Run("outliers of real scans", func(t *testing.T) {
		t.Parallel()
		run(t, "compare-denoise.py", sharedtest.Path(t, "data/laz/autzen_trim.laz"), sharedtest.Path(t, "data/pcd/room_scan1.pcd"))
	})
	t.Run("generated as GeoTIFF", func(t *testing.T) {
		t.Parallel()
		run(t, "read-back-rasters.py")
	})
	t.Run("generated as GLB", func(t *testing.T) {
		t.Parallel()
		run(t, "read-back-glb.py")
	})
	t.Run("normals as in Open3D", func(t *testing.T) {
		t.Parallel()
		run(t, "agree-normals.py", sharedtest.Path(t, "data/laz/autzen_trim.laz"), sharedtest.Path(t, "data/bin/kitti_000008.bin"), sharedtest.Path(t, "data/e57/bunnyInt32.e57"))
	})
	t.Run("alignment as in Open3D", func(t *testing.T) {
		t.Parallel()
		run(t, "agree-align.py", sharedtest.Path(t, "work/align/source.ply"), sharedtest.Path(t, "work/align/target.ply"))
	})
	t.Run("fusion as in Open3D", func(t *testing.T) {
		t.Parallel()
		run(t, "agree-fusion.py", sharedtest.Path(t, "work/rgbd"))
	})
	t.Run("clusters as in Open3D", func(t *testing.T) {
		t.Parallel()
		run(t, "compare-clusters.py", sharedtest.Path(t, "data"))
	})
	t.Run("neighbours and distances", func(t *testing.T) {
		t.Parallel()
		run(t, "agree-neighbors.py", sharedtest.Path(t, "data/laz/autzen_trim.laz"), sharedtest.Path(t, "data/pcd/room_scan1.pcd"))
	})
	t.Run("samples as LAZ, COPC and GeoTIFF", func(t *testing.T) {
		t.Parallel()
		samples, err := filepath.Glob(sharedtest.Path(t, "data/*/*.la[sz]"))
		if err != nil {
			t.Fatal(err)
		}
		run(t, "read-back-samples.py", samples...)
		run(t, "read-back-copc.py", samples...)
		run(t, "read-back-rasters.py", samples...)
	})
}
