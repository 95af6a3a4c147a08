package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/voxcast/voxcast/assets"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/render/layer"
)

// withInput is withFile for a path that may name the demo. That goes through a file, so every command can read it.
func (a *app) withInput(ctx context.Context, path string, options format.Options, read func(*format.File) error) (err error) {
	if path != layer.DemoName {
		return a.withFile(ctx, path, options, read)
	}
	dev, err := engine.Open(ctx, engine.Options{Device: "cpu"})
	if err != nil {
		return err
	}
	cloud, err := assets.Demo(ctx, dev)
	if err = errors.Join(err, dev.Close()); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "voxcast-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	path = filepath.Join(folder, "demo.npz")
	if err := format.Write(ctx, path, cloud); err != nil {
		return err
	}
	return a.withFile(ctx, path, options, read)
}
