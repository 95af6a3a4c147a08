// Package atomicfile writes files that appear whole or not at all.
// Its errors give the cause alone, for the caller to put the path in front.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Write replaces the file at path with what fill writes. If anything fails, the old file is left as it was.
// A replaced file keeps its permissions, and a symbolic link to one keeps pointing at it.
func Write(path string, fill func(io.Writer) error) error {
	draft, err := newDraft(path)
	if err != nil {
		return err
	}
	defer draft.forget()
	if err := draft.publish(fill); err != nil {
		_ = draft.discard() // The first failure is the one to report.
		return withoutPath(err)
	}
	return nil
}

// Check reports why Write could not start on path. It leaves nothing behind.
func Check(path string) error {
	draft, err := newDraft(path)
	if err != nil {
		return err
	}
	defer draft.forget()
	return withoutPath(draft.discard())
}

// drafts are the files that are being written.
var drafts = struct {
	sync.Mutex
	names     map[string]bool
	abandoned bool
}{names: map[string]bool{}}

// Abandon removes the unfinished files of all writes and refuses new ones, for a process that is about to end.
func Abandon() {
	drafts.Lock()
	defer drafts.Unlock()
	drafts.abandoned = true
	for name := range drafts.names {
		_ = os.Remove(name) // Nobody is left to tell.
	}
}

func create(name string) (*os.File, error) {
	drafts.Lock()
	defer drafts.Unlock()
	if drafts.abandoned {
		return nil, errors.New("the program is ending")
	}
	// os.CreateTemp would give mode 0600 whatever the umask.
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		drafts.names[name] = true
	}
	return file, err
}

func (d *draft) forget() {
	drafts.Lock()
	defer drafts.Unlock()
	delete(drafts.names, d.Name())
}

// A draft lies in its target's folder, since a rename cannot cross file systems.
type draft struct {
	*os.File
	target   string
	replaces fs.FileInfo
}

func newDraft(path string) (*draft, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, withoutPath(err)
	case err == nil && !old.Mode().IsRegular():
		return nil, errors.New("this is a folder or a device; name a file to write")
	}
	folder := filepath.Dir(path)
	file, err := create(filepath.Join(folder, ".voxcast-"+rand.Text()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the folder %s does not exist; create it first", folder)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write in the folder %s: %w; choose another", folder, withoutPath(err))
	}
	return &draft{File: file, target: path, replaces: old}, nil
}

func (d *draft) publish(fill func(io.Writer) error) error {
	if d.replaces != nil {
		_ = d.Chmod(d.replaces.Mode().Perm()) // Some file systems have no permissions.
	}
	buffered := bufio.NewWriterSize(d, 1<<20)
	if err := fill(buffered); err != nil {
		return err
	}
	for _, step := range []func() error{buffered.Flush, d.Sync, d.Close} {
		if err := step(); err != nil {
			return err
		}
	}
	return os.Rename(d.Name(), d.target)
}

func (d *draft) discard() error { return errors.Join(d.Close(), os.Remove(d.Name())) }

// withoutPath drops the draft's name, which means nothing to the user, from a system error.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return failure.Err
	}
	return err
}
