package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"github.com/voxcast/voxcast/internal/host/scratch"
)

// drafts are the files and folders that are being written. Creating or publishing one holds the lock for reading.
var drafts struct {
	sync.RWMutex
	names     sync.Map // path → *os.File or *scratch.Folder
	abandoned bool
}

var errAbandoned = errors.New("the program is ending")

// Abandon removes the unfinished files of all writes and refuses new ones, for a process that is about to end.
func Abandon() {
	drafts.Lock()
	defer drafts.Unlock()
	drafts.abandoned = true
	// Nobody is left to tell of a failure. Files go first, since they lie in the folders.
	for name, draft := range drafts.names.Range {
		if file, ok := draft.(*os.File); ok {
			if runtime.GOOS == "windows" { // which removes no open file
				_ = file.Close()
			}
			_ = os.Remove(name.(string))
		}
	}
	for _, draft := range drafts.names.Range {
		if folder, ok := draft.(*scratch.Folder); ok {
			_ = folder.Remove()
		}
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
		drafts.names.Store(name, file)
	}
	return file, err
}

func createFolder(parent string) (*scratch.Folder, error) {
	drafts.RLock()
	defer drafts.RUnlock()
	if drafts.abandoned {
		return nil, errAbandoned
	}
	folder, err := scratch.New(parent, "draft")
	if err == nil {
		drafts.names.Store(folder.Path, folder)
	}
	return folder, err
}

func removeFolder(folder *scratch.Folder) {
	_ = folder.Remove() // If it stays, the next run removes it.
	drafts.names.Delete(folder.Path)
}
