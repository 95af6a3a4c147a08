package op

import (
	"context"
	"fmt"
	"image"
	"image/gif"
	"os"
	"strings"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

// CanWrite refuses, before any work, a file that could not hold what is of those kinds, or that would replace an input.
func (j *Job) CanWrite(path string, kinds Kind) error {
	if existing, err := os.Stat(path); err == nil {
		for _, read := range j.Protected {
			if info, err := os.Stat(read); err == nil && os.SameFile(info, existing) {
				return Usagef("-o %s would overwrite the input %s; choose another name", path, read)
			}
		}
	}
	var sample any = []geom.NamedArray{}
	switch {
	case j.Operation == WriteFile: // Its input decides.
		return nil
	case kinds&Mesh != 0:
		sample = &geom.Mesh{}
	case kinds&Cloud != 0 && input.HasExtension(path, ".stl"):
		return fmt.Errorf("%s: STL holds only triangles, and %s gives points; write .ply or .obj", path, j.Name)
	case kinds&Cloud != 0:
		sample = &geom.Cloud{}
	case kinds&Grid != 0:
		sample = &geom.Voxels{}
	case kinds&Volume != 0:
		sample = &geom.Volume{}
	case kinds&Raster != 0:
		sample = &geom.Raster{}
	case kinds&Picture != 0 && input.HasExtension(path, ".gif"):
		sample = &gif.GIF{}
	case kinds&Picture != 0:
		sample = &image.RGBA{}
	}
	return format.CanWrite(path, sample)
}

// Write saves a value whole or not at all, and warns of what the format cannot hold.
func (j *Job) Write(ctx context.Context, path string, value any) (err error) {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	ctx = j.Drafts.Collect(ctx)
	var lost []string
	if points, ok := value.(geom.Source); ok {
		var written format.Written
		written, err = format.WriteCloud(ctx, path, points)
		lost = written.Lost
		for _, warning := range written.Warnings {
			j.Warnf("%s", warning)
		}
	} else if err = format.Write(ctx, path, value); err == nil {
		lost = format.Losses(path, value)
	}
	if err != nil {
		return err
	}
	if len(lost) > 0 {
		j.Warnf("%s cannot hold %s", path, strings.Join(lost, ", nor "))
	}
	j.Files, j.Lost = append(j.Files, path), append(j.Lost, lost...)
	return nil
}
