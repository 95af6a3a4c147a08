package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/diagnose/doctor"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// requireProblem runs doctor in an environment, and requires a problem with each of parts in it or in its remedy.
func requireProblem(t *testing.T, environment []string, parts ...string) {
	t.Helper()
	got := finish(process(t, "doctor --json", environment...))
	got.succeeded(t)
	var report doctor.Report
	check(json.Unmarshal([]byte(got.stdout), &report))
	if !slices.ContainsFunc(report.Problems, func(problem doctor.Problem) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(problem.What+problem.Remedy, part) })
	}) {
		t.Errorf("with %q the problems are %q, want one with %q", environment, report.Problems, parts)
	}
}

func TestDoctorWithoutAUsableRuntime(t *testing.T) {
	inFolder(t)
	requireProblem(t, []string{"XDG_CACHE_HOME=" + t.TempDir(), "CONDA_PREFIX=", "VOXCAST_WGPU_LIB="}, "No usable wgpu-native", "voxcast setup")
	writeText("cut.so", string(must(os.ReadFile(installedLibrary(t)))[:100_000]))
	for _, name := range []string{"absent.so", "scan.ply", "cut.so"} {
		requireProblem(t, []string{"VOXCAST_WGPU_LIB=" + name}, "$VOXCAST_WGPU_LIB", name, "unset")
	}
	writeText("next.c", "unsigned wgpuGetVersion(void) { return 29u << 24; }")
	if err := exec.CommandContext(t.Context(), "cc", "-shared", "-o", "next.so", "next.c").Run(); err != nil {
		sharedtest.Missing(t, "a C compiler", err)
	}
	requireProblem(t, []string{"VOXCAST_WGPU_LIB=next.so"}, "next.so", "wgpu-native 29")
	writeText("needy.so", strings.ReplaceAll(string(must(os.ReadFile(installedLibrary(t)))), "libc.so.6\x00", "libZ.so.9\x00"))
	requireProblem(t, []string{"VOXCAST_WGPU_LIB=needy.so"}, "needy.so needs libZ.so.9", "install the package")
}

func TestDoctorWithoutADriver(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	writeText("gone.json", `{"file_format_version": "1.0.0", "ICD": {"library_path": "./gone.so", "api_version": "1.3.0"}}`)
	hidden := []string{"VK_DRIVER_FILES=" + must(filepath.Abs("gone.json"))}
	requireProblem(t, hidden, "does not load", "gone.so")
	requireProblem(t, hidden, "$VK_DRIVER_FILES", "Unset")
}

func TestDoctorWithBadSettings(t *testing.T) {
	inFolder(t)
	requireProblem(t, []string{"VOXCAST_DEVICE=abacus"}, "$VOXCAST_DEVICE", "abacus")
	path := filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "voxcast", "settings.json")
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	writeText(path, `{"version": 1, "device": "abacus"}`)
	requireProblem(t, nil, "abacus", "--use auto")
	writeText(path, `{"vers`)
	requireProblem(t, nil, "settings.json", "damaged")
}

func TestAReportHoldsNothingSecretAndReplacesOnlyAReport(t *testing.T) {
	inFolder(t)
	home, host := t.TempDir(), must(os.Hostname())
	environment := []string{
		"HOME=" + home, "XDG_CACHE_HOME=", "USER=quillon", "API_TOKEN=hunter2", "VOXCAST_TOKEN=hunter2", "HTTPS_PROXY=http://me:hunter2@127.0.0.1:1",
		"VOXCAST_WGPU_LIB=/scratch/quillon/" + host + "/wgpu.so",
	}
	secrets := []string{home, "quillon", "hunter2"}
	if host != "localhost" {
		secrets = append(secrets, "/"+host+"/")
	}
	for _, name := range []string{"report.txt", "report.txt", "report.json", "report.json"} {
		got := finish(process(t, "doctor "+name, environment...))
		report := string(must(os.ReadFile(name)))
		if got.status != 0 || !strings.Contains(report, "~/.cache/voxcast/wgpu-"+wgpu.Version) || !strings.Contains(report, "/wgpu.so") {
			t.Fatalf("got %+v, and a report that lacks the places of the runtime:\n%s", got, report)
		}
		for _, secret := range secrets {
			if strings.Contains(report+got.stdout, secret) {
				t.Errorf("%q is in:\n%s%s", secret, report, got.stdout)
			}
		}
	}
	voxcast(t, "doctor scan.ply").failed(t, exitFailed, "scan.ply", "not a report")
	voxcast(t, "doctor absent/report.txt").failed(t, exitFailed, "absent/report.txt")
	if string(must(os.ReadFile("scan.ply"))) != scanPLY {
		t.Error("the scan was overwritten")
	}
}
