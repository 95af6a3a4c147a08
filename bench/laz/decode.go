package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// With so many files at a time, no core waits while one of them starts or ends.
const filesAtOnce = 3

// decodeAll leaves the records as they were decompressed, and takes only their bounds.
func decodeAll(ctx context.Context, paths []string) error {
	var group errgroup.Group
	group.SetLimit(filesAtOnce)
	extents := make([]record.Extent, len(paths))
	for i, path := range paths {
		group.Go(func() error {
			file, err := format.Open(ctx, path, format.Options{})
			if err != nil {
				return err
			}
			schema, err := file.Schema(ctx)
			if err == nil {
				extents[i], err = record.Measure(ctx, file, schema)
			}
			return errors.Join(err, file.Close())
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var all record.Extent
	for _, extent := range extents {
		all.Add(extent)
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"points": all.Points, "low": all.Min, "high": all.Max})
}
