// Package install puts wgpu-native, and on request a software Vulkan driver, into the user's cache folder.
// It is the only code in Voxcast that downloads anything.
package install

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// Runtime installs wgpu-native and returns its path. If from is set, it names the library, or a folder or zip file
// that holds it. Otherwise a usable copy is kept, and a missing one is fetched, with a line to progress.
func Runtime(ctx context.Context, from string, progress func(string)) (string, error) {
	return installRuntime(ctx, from, makersRelease(runtime.GOOS, runtime.GOARCH), progress)
}

func installRuntime(ctx context.Context, from string, release release, progress func(string)) (target string, err error) {
	if target, err = wgpu.CachedLibrary(); err != nil {
		return "", err
	}
	if from == "" && wgpu.CheckLibrary(target) == nil {
		return target, nil
	}
	// Scratch lies beside the target, so that the last step is a rename and a failure leaves the old library alone.
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(target), "partial-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	if from == "" {
		if from, err = fetch(ctx, scratch, release, progress); err != nil {
			return "", fmt.Errorf("%w; try again, or get wgpu-native %s yourself and run `voxcast setup --from PATH`", err, wgpu.Version)
		}
	}
	staged := filepath.Join(scratch, wgpu.LibraryName())
	if err := extract(from, staged); err != nil {
		return "", fmt.Errorf("%s: %w; give %s of wgpu-native %s, or a folder or zip file that holds it",
			from, err, wgpu.LibraryName(), wgpu.Version)
	}
	return target, os.Rename(staged, target)
}

// fetch returns a folder or zip file, inside scratch, that holds the library.
func fetch(ctx context.Context, scratch string, release release, progress func(string)) (string, error) {
	if client := findConda(); client != "" {
		progress(fmt.Sprintf("Installing wgpu-native %s from conda-forge with %s", wgpu.Version, client))
		prefix := filepath.Join(scratch, "conda")
		return prefix, condaCreate(ctx, client, prefix, "--no-deps", "wgpu-native="+wgpu.Version)
	}
	progress(fmt.Sprintf("Downloading wgpu-native %s from its makers' release", wgpu.Version))
	archive := filepath.Join(scratch, "release.zip")
	return archive, release.download(ctx, archive)
}

// extract copies the library out of from, and checks that the copy loads.
func extract(from, staged string) error {
	info, err := os.Stat(from)
	switch {
	case err != nil:
		return errors.Unwrap(err)
	case info.IsDir():
		err = copyFromTree(os.DirFS(from), staged)
	case strings.EqualFold(filepath.Ext(from), ".zip"):
		err = copyFromZip(from, staged)
	default:
		err = copyFile(os.DirFS(filepath.Dir(from)), filepath.Base(from), staged)
	}
	if err != nil {
		return err
	}
	if err := wgpu.CheckLibrary(staged); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), staged, "the library"))
	}
	return nil
}

func copyFromZip(path, to string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	return errors.Join(copyFromTree(archive, to), archive.Close())
}

// copyFromTree looks where releases, conda prefixes and unpacked copies of either keep the library.
func copyFromTree(tree fs.FS, to string) error {
	for _, folders := range []string{"", "*/", "*/*/"} {
		if found, _ := fs.Glob(tree, folders+wgpu.LibraryName()); len(found) > 0 { // the pattern is valid
			return copyFile(tree, found[0], to)
		}
	}
	return errors.New("the library is not in it")
}

func copyFile(tree fs.FS, name, to string) error {
	file, err := tree.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(save(file, to), file.Close())
}

// maxBytes is over ten times the size of any release or library.
const maxBytes = 512 << 20

func save(content io.Reader, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	written, err := io.Copy(file, io.LimitReader(content, maxBytes))
	if written == maxBytes {
		err = errors.New("it is far too large to be wgpu-native")
	}
	return errors.Join(err, file.Close())
}
