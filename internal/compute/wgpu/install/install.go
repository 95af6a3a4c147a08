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

	staged := filepath.Join(scratch, wgpu.LibraryName())
	if from == "" {
		if err := fetch(ctx, staged, release, progress); err != nil {
			return "", wgpu.WithRemedy(err, fmt.Sprintf("try again, or get wgpu-native %s yourself and run `voxcast setup --from PATH`", wgpu.Version))
		}
	} else if err := extract(from, staged); err != nil {
		return "", wgpu.WithRemedy(fmt.Errorf("%s: %w", from, err),
			fmt.Sprintf("give %s of wgpu-native %s, or a folder or zip file that holds it", wgpu.LibraryName(), wgpu.Version))
	}
	return target, os.Rename(staged, target)
}

// fetch stages conda-forge's library, or if that fails the makers' own. It works in the folder of staged.
func fetch(ctx context.Context, staged string, release release, progress func(string)) error {
	var condaErr error
	if client := findConda(); client != "" {
		progress(fmt.Sprintf("Installing wgpu-native %s from conda-forge with %s", wgpu.Version, client))
		prefix := filepath.Join(filepath.Dir(staged), "conda")
		if condaErr = condaCreate(ctx, client, prefix, "--no-deps", "wgpu-native="+wgpu.Version); condaErr == nil {
			condaErr = extract(prefix, staged)
		}
		if condaErr == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		progress("conda-forge gave no usable library: " + condaErr.Error())
	}
	progress(fmt.Sprintf("Downloading wgpu-native %s from its makers' release", wgpu.Version))
	archive := filepath.Join(filepath.Dir(staged), "release.zip")
	err := release.download(ctx, archive)
	if err == nil {
		err = extract(archive, staged)
	}
	if err != nil && condaErr != nil {
		return fmt.Errorf("from conda-forge: %w; from the makers: %w", condaErr, err)
	}
	return err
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
		if need, ok := errors.AsType[*wgpu.NeedError](err); ok {
			return &wgpu.NeedError{Path: "the library", Need: need.Need}
		}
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
