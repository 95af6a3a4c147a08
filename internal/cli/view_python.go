package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/voxcast/voxcast/internal/host/scratch"
)

// showForPython is the other end of python/voxcast/_view.py. It prints the name of a folder for the parent's arrays, reads what
// to show, and runs until its input ends. So the viewer and the folder go with the parent, however that ends.
func (v *viewing) showForPython(ctx context.Context) (err error) {
	lingering.Store(true)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // Or else a word to a parent that has gone would end us before we have cleaned up.
	folder, err := scratch.New(os.TempDir(), "view")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Remove()) }()

	// Names go as bytes, since they need not be UTF-8.
	if err := json.NewEncoder(v.stdout).Encode(map[string][]byte{"folder": []byte(folder.Path)}); err != nil {
		return err
	}
	var request struct {
		Paths  [][]byte
		Framed bool
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	asked := make(chan error, 1)
	go func() {
		asked <- json.NewDecoder(os.Stdin).Decode(&request)
		_, _ = io.Copy(io.Discard, os.Stdin) // A failure is an end too.
		stop()
	}()
	select {
	case <-ctx.Done():
		return nil
	case err := <-asked:
		if err != nil {
			return fmt.Errorf("the parent did not say what to show: %w", err)
		}
	}
	paths := make([]string, len(request.Paths))
	for i, path := range request.Paths {
		paths[i] = string(path)
	}
	v.options.Framed = request.Framed
	return v.show(ctx, paths)
}
