package pointindex

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/voxcast/voxcast/internal/host/scratch"
)

// An entry's files. It is complete once it has a table.
const (
	lockName, reservedName, tableName = "lock", "reserved", "table"
	// Blocks take turns among recordFiles, since a system lets one core at a time write to a file.
	recordFiles = 4
	// Tidying waits so long for another process.
	patience = 2 * time.Second
)

type recordFile interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// entry is one index in a Cache. It holds a shared lock, which the system frees however the process ends.
type entry struct {
	cache  Cache
	folder string
	lock   *flock.Flock
	files  [recordFiles]recordFile
	ends   [recordFiles]atomic.Int64
	// room is the bytes that all blocks may take.
	room      int64
	isLasting bool
	// temporary is set if the whole cache is.
	temporary *scratch.Folder

	onDamage            func()
	isDamaged, isClosed atomic.Bool
	closing             sync.Once
}

func newEntry(c Cache, folder string, onDamage func()) *entry {
	e := &entry{cache: c, folder: folder, lock: lockIn(folder), onDamage: onDamage}
	_, _ = e.lock.TryRLock() // See Cache.locked.
	e.touch()
	return e
}

func (e *entry) touch() { _ = os.Chtimes(e.folder, time.Time{}, time.Now()) } // At worst it goes early.

func (e *entry) openFiles(flag int) error {
	for i := range e.files {
		file, err := os.OpenFile(filepath.Join(e.folder, fmt.Sprint("points-", i)), flag, 0o600)
		if err != nil {
			return err
		}
		e.files[i] = file
	}
	return nil
}

// roomFor returns the bytes that some of all rows may take.
func (e *entry) roomFor(rows, all int) int {
	return int(float64(e.room) * float64(rows) / float64(all))
}

// allot returns where a block of so many bytes goes.
func (e *entry) allot(block, bytes int) int64 {
	return e.ends[block%recordFiles].Add(int64(bytes)) - int64(bytes)
}

func (e *entry) write(block int, content []byte, at int64) error {
	if _, err := e.files[block%recordFiles].WriteAt(content, at); err != nil {
		return e.cache.cannotWrite(err)
	}
	return nil
}

// read checks what it reads, so nothing needs to be synced: what a power cut has lost is found here.
func (e *entry) read(block int, content []byte, at int64, sum uint32) error {
	if n, _ := e.files[block%recordFiles].ReadAt(content, at); n < len(content) || crc32.Checksum(content, castagnoli) != sum {
		return e.distrust()
	}
	return nil
}

// distrust keeps all from opening the entry again, and returns ErrOutdated.
func (e *entry) distrust() error {
	if !e.isClosed.Load() && !e.isDamaged.Swap(true) {
		_ = os.Remove(filepath.Join(e.folder, tableName)) // If it stays, the next reader finds the damage too.
		e.onDamage()
	}
	return ErrOutdated
}

// complete writes the table of a tree, unless that is of no use another day.
func (e *entry) complete(tree *Tree, src *source) error {
	faults, mayMend := src.faultsSoFar()
	if !e.isLasting || mayMend || e.isDamaged.Load() {
		return nil
	}
	draft := filepath.Join(e.folder, "draft")
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		err = errors.Join(writeTable(file, tree, faults), file.Close())
	}
	if err == nil {
		err = os.Rename(draft, filepath.Join(e.folder, tableName))
	}
	if err != nil {
		return e.cache.cannotWrite(err)
	}
	return nil
}

// close leaves the cache tidy and within its cap. A nil or closed entry is left alone.
func (e *entry) close() {
	if e == nil {
		return
	}
	e.closing.Do(func() {
		e.isClosed.Store(true)
		for _, file := range e.files {
			if file != nil {
				_ = file.Close() // A late failure to write is found by the checksums.
			}
		}
		e.touch()
		_ = e.lock.Close()
		if e.temporary != nil {
			_ = e.temporary.Remove() // The next one sweeps up what stays.
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		e.cache.locked(ctx, func() { e.cache.makeRoom(0) })
	})
}
