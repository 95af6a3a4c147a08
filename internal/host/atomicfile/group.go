package atomicfile

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/voxcast/voxcast/internal/host/scratch"
)

// Group holds finished files back, so that a job which fails later has replaced nothing. The zero value is empty.
type Group struct {
	mu      sync.Mutex
	waiting []Waiting
	// folders hold the drafts, by their targets' folder, since a rename cannot cross file systems.
	folders map[string]*scratch.Folder
}

// Waiting is a finished file, which lies at Draft until it is renamed to Target.
type Waiting struct {
	Draft, Target string

	synced func() error
}

type groupKey struct{}

// Collect returns a context whose writes wait for Publish.
func (g *Group) Collect(ctx context.Context) context.Context {
	return context.WithValue(ctx, groupKey{}, g)
}

// Waiting returns the files in the order of their writing.
func (g *Group) Waiting() []Waiting { return g.waiting }

// Publish gives the files their names, once all are on the disk. Unlike the package's other errors, its error names the file.
func (g *Group) Publish() error {
	if failed, err := g.publish(); err != nil {
		return fmt.Errorf("%s: %w", failed, err)
	}
	return nil
}

// publish holds the lock, so that a process that is ending waits for all files or sees none.
func (g *Group) publish() (failed string, err error) {
	for _, file := range g.waiting {
		if err := file.synced(); err != nil {
			return file.Target, explained(err)
		}
	}
	drafts.RLock()
	defer drafts.RUnlock()
	for ; len(g.waiting) > 0; g.waiting = g.waiting[1:] {
		file := g.waiting[0]
		if err := os.Rename(file.Draft, file.Target); err != nil {
			return file.Target, explained(err)
		}
		drafts.names.Delete(file.Draft)
	}
	return "", nil
}

// Discard removes what has not been published. Every group needs it in the end. A nil one is left alone.
func (g *Group) Discard() {
	if g == nil {
		return
	}
	for _, file := range g.waiting {
		_ = file.synced() // It has to be closed, but its content is no longer wanted.
		removeDraft(file.Draft)
	}
	for _, folder := range g.folders {
		removeFolder(folder)
	}
	g.waiting, g.folders = nil, nil
}

func (g *Group) write(path string, fill func(*File) error) error {
	draft, err := g.newDraft(path)
	if err != nil {
		return err
	}
	synced, err := draft.finish(fill)
	if err != nil {
		draft.discard()
		return explained(err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = append(g.waiting, Waiting{draft.Name(), draft.target, synced})
	return nil
}

// folderIn returns the path of the group's private folder in parent.
func (g *Group) folderIn(parent string) (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.folders[parent] == nil {
		folder, err := createFolder(parent)
		if err != nil {
			return "", err
		}
		if g.folders == nil {
			g.folders = map[string]*scratch.Folder{}
		}
		g.folders[parent] = folder
	}
	return g.folders[parent].Path, nil
}
