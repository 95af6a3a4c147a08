package kitti

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// labelBytes hold a point's class in their lower half and its instance in the upper.
const labelBytes = 4

// RefuseLabels answers a user who opens the labels in place of the scan.
func RefuseLabels(input table.Input) (*table.Table, error) {
	return nil, fmt.Errorf("this file holds labels but no points; open its scan %q, beside it or in ../velodyne, and the labels come with it",
		stem(input.Path)+".bin")
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// FindLabels returns the path and size of a scan's labels, or nothing.
func FindLabels(scanPath string) (path string, size int64) {
	for _, folder := range []string{".", "../labels"} {
		path := filepath.Join(filepath.Dir(scanPath), folder, stem(scanPath)+".label")
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path, info.Size()
		}
	}
	return "", 0
}

func addLabels(cloud *table.Table, scanPath string) error {
	path, size := FindLabels(scanPath)
	if path == "" {
		return nil
	}
	if size != int64(cloud.Rows)*labelBytes {
		return fmt.Errorf("the scan has %d points, but %q holds %d labels (%d bytes); replace or remove that file",
			cloud.Rows, path, size/labelBytes, size)
	}
	halves, startScan := record.Column{Type: record.Uint16, Part: 1}.Repeat(2), cloud.Start
	cloud.Strides = append(cloud.Strides, labelBytes)
	cloud.Attributes = append(cloud.Attributes, table.Scalar("labels", halves[0]), table.Scalar("instances", halves[1]))
	cloud.Start = func(ctx context.Context) (table.Pass, error) {
		pass, err := startScan(ctx)
		pass.Parts = append(pass.Parts, fillFromPath(path))
		return pass, err
	}
	return nil
}

// fillFromPath opens the file anew for each piece, since a pass that is abandoned closes nothing.
func fillFromPath(path string) table.Fill {
	var offset int64
	return func(rows []byte) error {
		file, err := os.Open(path)
		if err == nil {
			_, err = file.ReadAt(rows, offset)
			_ = file.Close() // Nothing was written.
		}
		if err != nil {
			return fmt.Errorf("its labels %q: %w", path, table.EndIsTruncation(table.WithoutPath(err)))
		}
		offset += int64(len(rows))
		return nil
	}
}
