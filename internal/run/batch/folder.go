package batch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/voxcast/voxcast/internal/host/atomicfile"
	"github.com/voxcast/voxcast/internal/input"
)

const (
	lockSuffix  = ".lock"
	draftSuffix = ".draft-"
	shardWords  = "%d-of-%d"
)

// ownName starts the names of the shard's lock, state and drafts.
func (s Shard) ownName() string { return ownPrefix + fmt.Sprintf(shardWords, s.Index, max(s.Count, 1)) }

// Report returns the path of the shard's report.
func (j Job) Report() string {
	if j.Shard.Count <= 1 {
		return filepath.Join(j.Folder, "report.jsonl")
	}
	return filepath.Join(j.Folder, fmt.Sprintf("report-"+shardWords+".jsonl", j.Shard.Index, j.Shard.Count))
}

// Reserve has this process name its drafts in the job's folder after the shard, until release is called.
// The folder need not exist yet.
func (j Job) Reserve() (release func()) {
	return atomicfile.Reserve(j.Folder, j.Shard.ownName()+draftSuffix)
}

// Lock makes the job's folder, keeps other runs of the shard out of it until unlock is called, and removes the drafts
// that killed runs have left.
func (j Job) Lock() (unlock func() error, err error) {
	if err := os.MkdirAll(j.Folder, 0o777); err != nil { //nolint:gosec // The umask decides, as for any output.
		return nil, fmt.Errorf("--out %w; choose another folder", input.InFile(j.Folder, err))
	}
	lock, isFree, err := j.tryLock(j.Shard)
	if err != nil {
		return nil, fmt.Errorf("--out %w; choose another folder", input.InFile(j.Folder, err))
	}
	if !isFree {
		return nil, fmt.Errorf("another batch is writing %s; wait for it, or choose another --out or --shard", j.Report())
	}
	j.removeDrafts()
	return lock.Close, nil
}

func (j Job) tryLock(shard Shard) (lock *flock.Flock, isFree bool, err error) {
	lock = flock.New(filepath.Join(j.Folder, shard.ownName()+lockSuffix), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	isFree, err = lock.TryLock()
	if errors.Is(err, errors.ErrUnsupported) { // Some cluster file systems are mounted without locks.
		return lock, shard == j.Shard, nil
	}
	return lock, isFree, err
}

// removeDrafts leaves those of the other shards of this split, which see to their own, and of any that is running.
// A draft that stays is only untidy, so failures are passed over.
func (j Job) removeDrafts() {
	entries, _ := os.ReadDir(j.Folder)
	for _, entry := range entries {
		var owner Shard
		if _, err := fmt.Sscanf(entry.Name(), ownPrefix+shardWords+draftSuffix, &owner.Index, &owner.Count); err != nil {
			continue
		}
		path := filepath.Join(j.Folder, entry.Name())
		if owner.ownName() == j.Shard.ownName() {
			_ = os.Remove(path)
		} else if owner.Count != j.Shard.Count {
			if lock, isFree, _ := j.tryLock(owner); isFree {
				_, _ = os.Remove(path), lock.Close()
			}
		}
	}
}
