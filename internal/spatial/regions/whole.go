package regions

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// indexBytes is what a point takes in the index while that is built, with a share of the room for its tables.
const indexBytes = 80

// workBytes is what a point of a source takes in a part, beside its columns.
func (p *Plan) workBytes(s *source) int {
	if s == p.asking() {
		return indexBytes + p.job.Bytes
	}
	return indexBytes
}

// loadWhole makes the only part, or fails with gpu.ErrTooLarge. Where there is room, the asking cloud's other columns
// stay on the device too, so that a result does not read it again.
func (p *Plan) loadWhole(ctx context.Context) error {
	for _, keepsAll := range []bool{true, false} {
		if bytes, fits, err := p.roomForWhole(ctx, keepsAll); err != nil {
			return err
		} else if fits {
			return p.loadWithin(ctx, bytes, keepsAll)
		}
	}
	return gpu.ErrTooLarge
}

func (p *Plan) roomForWhole(ctx context.Context, keepsAll bool) (bytes int, fits bool, err error) {
	share := 0.0
	for _, s := range p.sources {
		read := s.read()
		each := p.workBytes(s)
		switch {
		case s.cloud.IsHeld():
		case keepsAll && s == p.asking():
			each += outofcore.RowBytes(s.cloud.Schema)
		default:
			each += outofcore.RowBytes(read.Schema)
		}
		room, err := read.RowsThatFit(ctx, each)
		read.Close()
		rows := s.cloud.Len()
		if rows < 0 {
			rows = s.cloud.Most
		}
		if share += float64(rows) / float64(room); err != nil || share > 1 {
			return 0, false, err
		}
		bytes += rows * each
	}
	return bytes, true, nil
}

// reserve keeps so many bytes of the host's room from the items that run beside this one, if the work is done there.
func (p *Plan) reserve(bytes int) (release func(), err error) {
	if p.device().GPU != nil {
		bytes = 0
	}
	return memory.Need{Count: bytes, Each: 1, What: "bytes of points and their index"}.Reserve(p.device().HostMemory)
}

func (p *Plan) loadWithin(ctx context.Context, bytes int, keepsAll bool) error {
	release, err := p.reserve(bytes)
	if err != nil {
		return err
	}
	defer release()
	if asking := p.asking(); keepsAll {
		var held *outofcore.Cloud
		if held, err = asking.cloud.Resident(ctx); err != nil {
			return err
		}
		asking.cloud.Close()
		asking.cloud = held
	}
	part := &Part{IsOnly: true}
	if part.Cloud, part.Rows, err = p.sources[0].whole(ctx); err == nil && p.job.Queries != nil {
		part.Queries, part.QueryRows, err = p.asking().whole(ctx)
	}
	if err == nil {
		part.Index, err = neighbors.Build(ctx, part.Cloud)
	}
	if err != nil {
		part.close()
		return err
	}
	p.whole = part
	return nil
}

// whole returns the usable points, and their rows unless that is all of them.
func (s *source) whole(ctx context.Context) (points *device.Cloud, rows []uint32, err error) {
	read := s.read()
	defer read.Close()
	all, err := read.Whole(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer all.Close()
	splits, schema := s.cloud.Schema.RowSplits, s.schema()
	if _, err := cells.CheckSplits(splits, all.Len); err != nil {
		return nil, nil, err
	}
	s.counts = Counts{}
	points, rows, err = s.counts.usable(ctx, all, schema)
	schema.RowSplits = splitsAmong(rows, splits)
	return points, rows, err
}
