// Package scratch makes private temporary files and folders. A folder that a killed process has left is removed when the next one is made beside it.
package scratch

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const lockName = ".lock"

// patience is how long a folder must have lain untouched if its lock proves nothing.
const patience = 24 * time.Hour

var (
	// host is part of each name, since on some shared file systems a lock is seen on its own machine only.
	host = sync.OnceValue(func() string {
		name, _ := os.Hostname() // Machines without a name count as one.
		return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(name)))
	})
	folderName = regexp.MustCompile(`^\.voxcast-[a-z]+-([0-9a-f]{8})-[A-Z2-7]{26}$`)
	// swept holds the parents that have been cleared, so that many writes list a large folder once.
	swept sync.Map
)

// Folder is open to its user alone. Its process holds a lock in it, which the system frees however that process ends.
type Folder struct {
	Path string
	lock *flock.Flock
}

// New makes a folder in parent. Purpose is a word in small letters, for its name.
func New(parent, purpose string) (*Folder, error) {
	if _, isSwept := swept.LoadOrStore(parent, true); !isSwept {
		Sweep(parent)
	}
	path := filepath.Join(parent, ".voxcast-"+purpose+"-"+host()+"-"+rand.Text())
	if err := os.Mkdir(path, 0o700); err != nil {
		return nil, err
	}
	lock := lockOf(path)
	_, _ = lock.TryLock() // Where there are no locks, Sweep gets none either, and removes nothing.
	return &Folder{path, lock}, nil
}

func lockOf(folder string) *flock.Flock {
	return flock.New(filepath.Join(folder, lockName), flock.SetFlag(os.O_CREATE|os.O_RDWR))
}

// Remove deletes the folder with all that it holds. It may be repeated.
func (f *Folder) Remove() error {
	_ = f.lock.Close() // It holds no data, and Windows removes no open file.
	return os.RemoveAll(f.Path)
}

// Sweep removes this user's folders in parent whose process has ended. One that stays is only untidy, so failures are passed over.
func Sweep(parent string) {
	listing, err := os.Open(parent)
	if err != nil {
		return
	}
	names, _ := listing.Readdirnames(0)
	_ = listing.Close()
	for _, name := range names {
		if parts := folderName.FindStringSubmatch(name); parts != nil {
			removeIfLeft(filepath.Join(parent, name), parts[1] == host())
		}
	}
}

func removeIfLeft(path string, isOfThisHost bool) {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() || !isOwn(info) {
		return
	}
	// Until it holds more than the lock, its process may not have taken that yet.
	entries, _ := os.ReadDir(path)
	if (!isOfThisHost || len(entries) < 2) && time.Since(info.ModTime()) < patience {
		return
	}
	left := Folder{path, lockOf(path)}
	if isFree, _ := left.lock.TryLock(); isFree {
		_ = left.Remove()
	}
}
