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
	"syscall"
)

// Write replaces the file at path with what fill writes. If anything fails, the old file is left as it was.
// A replaced file keeps its permissions, and a symbolic link to one keeps pointing at it.
func Write(path string, fill func(io.Writer) error) error {
	return WriteAt(path, func(file *File) error {
		buffered := bufio.NewWriter(io.NewOffsetWriter(file, 0))
		if err := fill(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	})
}

// WriteAt is Write for content that is not made in order.
func WriteAt(path string, fill func(*File) error) error {
	draft, err := newDraft(path)
	if err != nil {
		return err
	}
	defer draft.forget()
	if err := draft.publish(fill); err != nil {
		_ = draft.discard() // The first failure is the one to report.
		return explained(err)
	}
	return nil
}

// Check reports why Write could not start on path. It leaves nothing behind.
func Check(path string) error {
	if _, isReserved := reservedPrefix(path); isReserved {
		return nil
	}
	draft, err := newDraft(path)
	if err != nil {
		return err
	}
	defer draft.forget()
	return withoutPath(draft.discard())
}

// reserved maps a folder to the prefix of its drafts.
var reserved sync.Map

// Reserve is for a caller that writes many files in a folder, and keeps its own record of their sizes. Until release
// is called, the drafts there start with prefix, so that those of a killed process can be told from others. Check
// passes the folder, Write replaces a link and not its target, and Write does not wait for the disk: a file
// still appears whole or not at all, unless the power fails.
func Reserve(folder, prefix string) (release func()) {
	folder = filepath.Clean(folder)
	reserved.Store(folder, prefix)
	return func() { reserved.Delete(folder) }
}

func reservedPrefix(path string) (prefix string, isReserved bool) {
	value, _ := reserved.Load(filepath.Dir(path))
	prefix, isReserved = value.(string)
	return prefix, isReserved
}

// drafts are the files and folders that are being written. Creating one holds the lock for reading.
var drafts struct {
	sync.RWMutex
	names     sync.Map
	abandoned bool
}

var errAbandoned = errors.New("the program is ending")

// Abandon removes the unfinished files of all writes and refuses new ones, for a process that is about to end.
func Abandon() {
	drafts.Lock()
	defer drafts.Unlock()
	drafts.abandoned = true
	for name := range drafts.names.Range {
		_ = os.RemoveAll(name.(string)) // Nobody is left to tell.
	}
}

func create(name string, permissions fs.FileMode) (*os.File, error) {
	drafts.RLock()
	defer drafts.RUnlock()
	if drafts.abandoned {
		return nil, errAbandoned
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, permissions)
	if err == nil {
		drafts.names.Store(name, true)
	}
	return file, err
}

func (d *draft) forget() { drafts.names.Delete(d.Name()) }

// A draft lies in its target's folder, since a rename cannot cross file systems.
type draft struct {
	*os.File
	target   string
	replaces fs.FileInfo
	syncs    bool
}

func newDraft(path string) (*draft, error) {
	prefix, isReserved := reservedPrefix(path)
	if !isReserved {
		prefix = ".voxcast-"
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
	}
	old, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, withoutPath(err)
	case err == nil && !old.Mode().IsRegular():
		return nil, errors.New("this is a folder or a device; name a file to write")
	}
	folder := filepath.Dir(path)
	file, err := create(filepath.Join(folder, prefix+rand.Text()), 0o666) // os.CreateTemp would ignore the umask.
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the folder %s does not exist; create it first", folder)
	}
	if isFull(err) {
		return nil, explained(err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write in the folder %s: %w; choose another", folder, withoutPath(err))
	}
	return &draft{File: file, target: path, replaces: old, syncs: !isReserved}, nil
}

func (d *draft) publish(fill func(*File) error) error {
	if d.replaces != nil {
		_ = d.Chmod(d.replaces.Mode().Perm()) // Some file systems have no permissions.
	}
	for _, step := range []func() error{func() error { return d.fill(fill) }, d.sync, d.Close} {
		if err := step(); err != nil {
			return err
		}
	}
	return os.Rename(d.Name(), d.target)
}

func (d *draft) sync() error {
	if !d.syncs {
		return nil
	}
	return d.Sync()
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

func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// explained words the failure of a write for the user.
func explained(err error) error {
	if isFull(err) {
		return fmt.Errorf("the disk is full (%w); free some space, or write to another disk", withoutPath(err))
	}
	return withoutPath(err)
}
