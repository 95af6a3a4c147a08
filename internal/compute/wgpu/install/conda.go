package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// Software installs a Vulkan driver that runs on the CPU, unless it is there already, and returns its folder.
func Software(ctx context.Context, progress func(string)) (string, error) {
	if runtime.GOOS != "linux" {
		return "", errors.New("the software Vulkan driver is for Linux only; run `voxcast setup` without --software")
	}
	prefix, err := wgpu.SoftwarePrefix()
	if err != nil {
		return "", err
	}
	if hasPackage(prefix, "mesa-lavapipe") && hasPackage(prefix, "libvulkan-loader") {
		return prefix, nil
	}
	client := findConda()
	if client == "" {
		return "", errors.New("the software Vulkan driver comes from conda-forge, but no micromamba, mamba or conda is on PATH; " +
			"install micromamba or Miniforge, then try again")
	}
	progress("Installing the software Vulkan driver from conda-forge with " + client)
	// A conda prefix cannot be moved, so it is built in place, over whatever an interrupted attempt left.
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	// Old lavapipe silently cuts long loops short; 26 is known not to.
	if err := condaCreate(ctx, client, prefix, "mesa-lavapipe>=26", "libvulkan-loader"); err != nil {
		return "", errors.Join(err, os.RemoveAll(prefix))
	}
	return prefix, nil
}

// hasPackage looks for the record that conda writes once a package is in place.
func hasPackage(prefix, name string) bool {
	records, _ := os.ReadDir(filepath.Join(prefix, "conda-meta")) // no folder, no records
	for _, record := range records {
		if strings.HasPrefix(record.Name(), name+"-") {
			return true
		}
	}
	return false
}

// findConda returns the name of a conda client on PATH, or "".
func findConda() string {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(name); err == nil {
			return name
		}
	}
	return ""
}

func condaCreate(ctx context.Context, client, prefix string, packages ...string) error {
	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	output, err := exec.CommandContext(ctx, client, append(args, packages...)...).CombinedOutput()
	if err != nil {
		// Clients end on the cause.
		said := strings.TrimSpace(string(output))
		return fmt.Errorf("%s failed (%w): %s", client, err, strings.TrimSpace(said[strings.LastIndex(said, "\n")+1:]))
	}
	return nil
}
