// Package sharedtest finds the sample files and conformance cases that lie outside the repository.
package sharedtest

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of name inside $VOXCAST_SHARED, or else inside the folder "shared" beside the repository.
func Path(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("VOXCAST_SHARED")
	if root == "" {
		root = filepath.Join(moduleRoot, "..", "shared")
	}
	if _, err := os.Stat(root); err != nil {
		Missing(t, "the shared test data (set VOXCAST_SHARED)", err)
	}
	return filepath.Join(root, filepath.FromSlash(name))
}

// Missing skips a test that lacks something from its environment. Under CI=true it fails the test instead.
func Missing(t testing.TB, what string, cause any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI needs %s: %v", what, cause)
	}
	t.Skipf("skipped for lack of %s: %v", what, cause)
}

// moduleRoot is found before any test changes the working directory.
var moduleRoot = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()
