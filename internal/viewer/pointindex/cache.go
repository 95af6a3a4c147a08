package pointindex

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/voxcast/voxcast/internal/host/scratch"
)

// By default the cache takes up to mostBytes, and one part in diskShare of the room that its disk has for it.
const mostBytes, diskShare = 32 << 30, 4

// Cache is a folder of indexes, which processes share. The zero value is the user's own.
type Cache struct {
	// Folder is voxcast/index in the user's cache folder by default.
	Folder string
	// Bytes caps the size of all indexes together. 0 means a quarter of the disk's free space, up to 32 GiB.
	Bytes int64
}

// An entry's folder is named by the version, the source's identity, and letters of its own.
var entryName = regexp.MustCompile(`^v[0-9]+-[0-9a-f]*-[A-Z2-7]{26}$`)

func prefixOf(identity string) string { return fmt.Sprintf("v%d-%s-", version, identity) }

func lockIn(folder string) *flock.Flock {
	return flock.New(filepath.Join(folder, lockName), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o600))
}

// located fills in the default folder.
func (c Cache) located() (_ Cache, err error) {
	if c.Folder == "" {
		c.Folder, err = os.UserCacheDir()
		c.Folder = filepath.Join(c.Folder, "voxcast", "index")
	}
	return c, err
}

// locked keeps all others from opening, making or removing entries while it does some work.
func (c Cache) locked(ctx context.Context, work func()) {
	lock := lockIn(c.Folder)
	defer func() { _ = lock.Close() }()
	// Where there are no locks, no entry can be proved unused, and so none is removed.
	if _, _ = lock.TryLockContext(ctx, 5*time.Millisecond); ctx.Err() == nil {
		work()
	}
}

// listed is an entry as its folder shows it.
type listed struct {
	folder     string
	used       time.Time
	bytes      int64
	isComplete bool
}

// list returns the entries of all versions, the one that was used last first.
func (c Cache) list() (entries []listed) {
	folders, _ := os.ReadDir(c.Folder) // What cannot be seen cannot be used or removed either.
	for _, folder := range folders {
		info, err := folder.Info()
		if err != nil || !info.IsDir() || !entryName.MatchString(folder.Name()) {
			continue
		}
		e := listed{folder: filepath.Join(c.Folder, folder.Name()), used: info.ModTime()}
		files, _ := os.ReadDir(e.folder)
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				e.bytes, e.isComplete = e.bytes+info.Size(), e.isComplete || file.Name() == tableName
			}
		}
		if !e.isComplete {
			content, _ := os.ReadFile(filepath.Join(e.folder, reservedName))
			reserved, _ := strconv.ParseInt(string(content), 10, 64)
			e.bytes = max(e.bytes, reserved)
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b listed) int { return b.used.Compare(a.used) })
	return entries
}

// fullest returns the largest complete entry whose path has a prefix, or "". Two viewers at once each make their own.
func fullest(entries []listed, prefix string) (folder string) {
	var most int64
	for _, e := range entries {
		if e.isComplete && strings.HasPrefix(e.folder, prefix) && (e.bytes > most || e.bytes == most && e.folder > folder) {
			folder, most = e.folder, e.bytes
		}
	}
	return folder
}

func removeIfUnused(folder string) bool {
	lock := lockIn(folder)
	isUnused, _ := lock.TryLock()
	_ = lock.Close() // Windows removes no open file.
	// Without its table, what a kill leaves of it is only litter.
	if isUnused {
		_ = os.Remove(filepath.Join(folder, tableName))
	}
	return isUnused && os.RemoveAll(folder) == nil
}

// makeRoom removes what was never completed, lesser copies, and then the oldest until so many bytes fit. It spares
// those in use, and returns the room that there is.
func (c Cache) makeRoom(wanted int64) (room int64) {
	var used int64
	var kept []listed
	entries := c.list()
	for _, e := range entries {
		if e.folder == fullest(entries, e.folder[:strings.LastIndex(e.folder, "-")+1]) || !removeIfUnused(e.folder) {
			kept, used = append(kept, e), used+e.bytes
		}
	}
	share := int64(diskShare)
	if wanted == 0 { // An index that was cut to fit should outlast a small loss of free space.
		share--
	}
	most := cmp.Or(c.Bytes, min(mostBytes, (freeBytes(c.Folder)+used)/share))
	for _, e := range slices.Backward(kept) {
		if used+wanted > most && removeIfUnused(e.folder) {
			used -= e.bytes
		}
	}
	return max(0, most-used)
}

// find returns the entry for a source whose table read accepts, or nil. It discards those that are damaged.
func (c Cache) find(ctx context.Context, identity string, onDamage func(), read func(e *entry, table []byte) error) *entry {
	c, err := c.located()
	if identity == "" || err != nil {
		return nil
	}
	var found *entry
	c.locked(ctx, func() {
		if folder := fullest(c.list(), filepath.Join(c.Folder, prefixOf(identity))); folder != "" {
			found = newEntry(c, folder, onDamage)
			c.makeRoom(0)
		}
	})
	if found == nil {
		return nil
	}
	table, err := os.ReadFile(filepath.Join(found.folder, tableName))
	if err != nil || found.openFiles(os.O_RDONLY) != nil || read(found, table) != nil {
		_ = os.Remove(filepath.Join(found.folder, tableName))
		found.close()
		return nil
	}
	return found
}

// create starts an entry for about so many bytes of records. One without an identity is not capped, since its source cannot be
// read in parts, and goes when it is closed. So does one in a temporary folder, which stands in for a cache that cannot be written.
func (c Cache) create(ctx context.Context, identity string, bytes int64, onDamage func()) (*entry, error) {
	c, err := c.located()
	if err == nil {
		var e *entry
		if e, err = c.createHere(ctx, identity, bytes, onDamage); err == nil || ctx.Err() != nil {
			return e, err
		}
	}
	temporary, failure := scratch.New(os.TempDir(), "index")
	if failure != nil {
		return nil, c.cannotWrite(err)
	}
	e, failure := Cache{temporary.Path, c.Bytes}.createHere(ctx, identity, bytes, onDamage)
	if failure != nil {
		_ = temporary.Remove()
		return nil, c.cannotWrite(err)
	}
	e.temporary = temporary
	return e, nil
}

func (c Cache) createHere(ctx context.Context, identity string, bytes int64, onDamage func()) (e *entry, err error) {
	if err := os.MkdirAll(c.Folder, 0o700); err != nil {
		return nil, err
	}
	// The margin is for the table.
	wanted := bytes + bytes/16 + leastTableBytes
	c.locked(ctx, func() {
		room := c.makeRoom(wanted)
		folder := filepath.Join(c.Folder, prefixOf(identity)+rand.Text())
		if err = os.Mkdir(folder, 0o700); err != nil {
			return
		}
		e = newEntry(c, folder, onDamage)
		if e.room = room - leastTableBytes; identity == "" {
			e.room = math.MaxInt32 << 20
		}
		e.isLasting = identity != ""
		err = os.WriteFile(filepath.Join(folder, reservedName), strconv.AppendInt(nil, min(room, wanted), 10), 0o600)
	})
	if err = cmp.Or(err, ctx.Err()); err == nil {
		err = e.openFiles(os.O_RDWR | os.O_CREATE | os.O_EXCL)
	}
	if err != nil {
		e.close()
		return nil, err
	}
	return e, nil
}

func (c Cache) cannotWrite(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("the index cannot be written to %s: %w; make room there, or choose another cache folder", c.Folder, err)
}
