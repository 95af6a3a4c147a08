package op

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

var errFuseNeedsSize = Usagef("fuse needs --size S")

func (j *Job) mayBeVolume(entry input.Entry) bool {
	_, isVolume := entry.Value.(*geom.Volume)
	return isVolume || entry.Value == nil && j.Reader.Given.MayBeArchive(entry.Name) && !j.isImage(entry)
}

// readStart takes the volume that the entries may begin with, and returns the frames.
func (o *fuseOptions) readStart(ctx context.Context, job *Job) ([]input.Entry, error) {
	first, rest := job.Entries[0], job.Entries[1:]
	if !job.mayBeVolume(first) {
		return job.Entries, nil
	}
	item, err := job.Reader.Open(ctx, first, input.Want{Kinds: Cloud | Mesh | Grid | Volume, Bare: true})
	if err != nil || item.Volume == nil {
		return job.Entries, err
	}
	o.start = item.Volume
	job.Reader.NoteUnits(ctx, item)
	switch {
	case len(rest) == 0:
		return nil, Usagef("fuse needs frames after the volume %s; for its surface alone, use mesh", first.Name)
	case o.Size != 0 && o.Size != o.start.Size:
		return nil, Usagef("%s has voxels of size %g, and cannot go on at %g; leave out --size, or fuse all of the frames anew", first.Name, o.start.Size, o.Size)
	case o.Truncation != 0 && float32(o.Truncation) != float32(o.start.Truncation):
		return nil, Usagef("%s is truncated at %g, and cannot go on at %g; leave out --truncation, or fuse all of the frames anew", first.Name, o.start.Truncation, o.Truncation)
	case job.isImage(rest[0]) && o.start.HasColor() && !o.Color.IsGiven():
		return nil, Usagef("%s has colours, so the frames from %s on need theirs; add --color DIR", first.Name, rest[0].Name)
	case !o.start.HasColor() && o.Color.IsGiven():
		return nil, Usagef("%s has no colours; leave out --color, or fuse all of the frames anew", first.Name)
	}
	o.Size, o.Truncation = o.start.Size, o.start.Truncation
	return rest, nil
}

// checkLengths also catches a truncation that was given in voxels, as Open3D takes it.
func (o *fuseOptions) checkLengths() error {
	const mostVoxels = tsdf.MaxTruncation
	if o.Size == 0 {
		return errFuseNeedsSize
	}
	if o.Truncation != 0 && (o.Truncation < o.Size || o.Truncation > mostVoxels*o.Size) {
		return Usagef("--truncation is a length of 1 to %d voxels, and %g is %.3g; give %g to %g", mostVoxels, o.Truncation, o.Truncation/o.Size, o.Size, mostVoxels*o.Size)
	}
	return nil
}

func (o *fuseOptions) startVolume(ctx context.Context, job *Job) (*fusion.Volume, error) {
	if o.start == nil {
		options := o.fresh
		options.Size, options.Truncation = o.Size, o.Truncation
		return fusion.NewVolume(ctx, job.Device, options)
	}
	volume, err := fusion.VolumeFrom(ctx, job.Device, o.start)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", job.Entries[0].Name, err)
	}
	return volume, nil
}
