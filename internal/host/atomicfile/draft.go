package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// A draft is an open file that is to become its target.
type draft struct {
	*os.File
	target   string
	replaces fs.FileInfo
	syncs    bool
}

func (g *Group) newDraft(path string) (*draft, error) {
	old, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, withoutPath(err)
	case err == nil && !old.Mode().IsRegular():
		return nil, errors.New("this is a folder or a device; name a file to write")
	case err == nil && (old.Mode().Perm()&0o222 == 0 || isDenied(path)): // A rename asks only the folder, and root is denied nothing.
		return nil, fmt.Errorf("the file is write-protected (%w); choose another name, or make it writable", fs.ErrPermission)
	}
	prefix, isReserved := reservedPrefix(path)
	if !isReserved {
		path = followLinks(path)
	}
	folder := filepath.Dir(path)
	place, err := folder, nil
	if !isReserved {
		place, err = g.folderIn(folder)
	}
	var file *os.File
	if err == nil {
		file, err = create(filepath.Join(place, prefix+rand.Text()), 0o666) // os.CreateTemp would ignore the umask.
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the folder %s does not exist; create it first", folder)
	case isFull(err):
		return nil, explained(err)
	case err != nil:
		return nil, fmt.Errorf("cannot write in the folder %s: %w; choose another", folder, withoutPath(err))
	}
	return &draft{File: file, target: path, replaces: old, syncs: !isReserved}, nil
}

// followLinks returns the file that opening path would reach or create. Links in a circle have failed os.Stat by now.
func followLinks(path string) string {
	const mostLinks = 255
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target // Join would cancel a ".." against a folder that is a link.
		}
		folder, name := filepath.Split(target)
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			folder = resolved
		}
		path = filepath.Join(folder, name)
	}
	return path
}

// syncing has a place for each draft that is on its way to the disk, which bounds the open files.
var syncing = make(chan struct{}, 16)

// finish fills the draft and closes it. It returns what waits until the disk has the content.
func (d *draft) finish(fill func(*File) error) (synced func() error, _ error) {
	if d.replaces != nil {
		_ = d.Chmod(d.replaces.Mode().Perm()) // Some file systems have no permissions.
	}
	if err := d.fill(fill); err != nil {
		return nil, err
	}
	if !d.syncs {
		return func() error { return nil }, d.Close()
	}
	syncing <- struct{}{}
	synced = sync.OnceValue(func() error {
		defer func() { <-syncing }()
		return cmp.Or(d.Sync(), d.Close())
	})
	go func() { _ = synced() }() // The group asks again.
	return synced, nil
}

func (d *draft) discard() {
	_ = d.Close() // Its content is no longer wanted.
	removeDraft(d.Name())
}

func removeDraft(name string) {
	_ = os.Remove(name) // If it stays, the next run removes it.
	drafts.names.Delete(name)
}
