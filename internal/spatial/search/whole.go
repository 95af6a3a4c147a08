package search

import (
	"cmp"
	"context"
	"errors"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

// OnDevice is Index.Find, but refuses a radius that finds too many without counting them all.
func OnDevice(ctx context.Context, index *neighbors.Index, queries *device.Cloud, s neighbors.Search) (*neighbors.Lists, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	a, most := asking{index, queries, s}, min(device.MaxElements, hostPairs(queries.Device))
	if g := queries.Device.GPU; g != nil && s.K == 0 {
		_, kept, err := g.Room(ctx)
		if err != nil {
			return nil, err
		}
		most = min(device.MaxElements, int(g.Usable()-kept)/workBytes)
	}
	if err := a.checkRadius(ctx, 0, most); err != nil {
		return nil, err
	}
	lists, err := index.Find(ctx, queries, s)
	if errors.Is(err, gpu.ErrTooLarge) && s.K == 0 {
		if _, pairs, counting := a.cut(ctx); counting == nil {
			return nil, cmp.Or(a.checkRadius(ctx, pairs, most), err)
		}
	}
	return lists, err
}

// hostPairs returns how many neighbours the host has room for.
func hostPairs(dev *device.Device) int {
	return int(memory.Room(dev.HostMemory, dev.HostBudget()/2)) / pairBytes
}

// OnHost returns the same lists on the host. A GPU finds them a piece at a time, so it need not have room for all.
func OnHost(ctx context.Context, index *neighbors.Index, queries *device.Cloud, s neighbors.Search) (*Lists, error) {
	if queries.Device.GPU == nil {
		found, err := OnDevice(ctx, index, queries, s)
		if err != nil {
			return nil, err
		}
		lists := &Lists{Rows: found.Rows.Host, Squares: found.Squares.Host, Splits: make([]int64, queries.Len+1)}
		for i, start := range found.Starts.Host {
			lists.Splits[i] = int64(start)
		}
		return lists, nil
	}
	if err := s.Check(); err != nil {
		return nil, err
	}
	a := asking{index, queries, s}
	ends, pairs, err := a.cutWithin(ctx, hostPairs(queries.Device))
	if err != nil {
		return nil, err
	}
	need := memory.Need{Count: pairs, Each: pairBytes, What: "neighbours", Remedy: memory.Say("ask for fewer, or for fewer queries at a time")}
	if err := need.Check(queries.Device.HostMemory); err != nil {
		return nil, err
	}
	lists := &Lists{Splits: make([]int64, queries.Len+1), Rows: memory.Large[uint32](pairs), Squares: memory.Large[float64](pairs)}
	return lists, a.eachPiece(ctx, ends, func(p *piece) error {
		done := lists.Splits[p.first]
		for i, start := range p.starts {
			lists.Splits[p.first+i] = done + int64(start)
		}
		parallel.Copy(lists.Rows[done:][:len(p.rows)], p.rows)
		parallel.Copy(lists.Squares[done:][:len(p.rows)], p.squares)
		return nil
	})
}

// cutWithin is cut, but refuses a radius that finds more than the most.
func (a asking) cutWithin(ctx context.Context, most int) (ends []int, pairs int, err error) {
	if err := a.checkRadius(ctx, 0, most); err != nil {
		return nil, 0, err
	}
	if ends, pairs, err = a.cut(ctx); err == nil && pairs > most {
		err = a.checkRadius(ctx, pairs, most)
	}
	return ends, pairs, err
}
