package worker

import (
	"context"
	"os"
	"sync"
)

// workingFolder lends the process's one current folder to calls. Those from the same folder run together.
type workingFolder struct {
	mutex sync.Mutex
	path  string
	users int
	// left is closed when the last user leaves.
	left chan struct{}
}

// enter waits until calls from any other folder have ended.
func (w *workingFolder) enter(ctx context.Context, path string) (leave func(), err error) {
	w.mutex.Lock()
	for w.users > 0 && w.path != path {
		left := w.left
		w.mutex.Unlock()
		select {
		case <-left:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		w.mutex.Lock()
	}
	defer w.mutex.Unlock()
	if w.users == 0 {
		if err := os.Chdir(path); err != nil {
			return nil, err
		}
		w.path, w.left = path, make(chan struct{})
	}
	w.users++
	return w.leave, nil
}

func (w *workingFolder) leave() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.users--; w.users == 0 {
		_ = os.Chdir("/") // It only lets the caller remove or unmount its folder.
		close(w.left)
	}
}
