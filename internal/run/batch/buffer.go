package batch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/input"
)

// storedExtent spares a later run the pass over a tile, as long as the tile's stamp and its columns are the same.
type storedExtent struct {
	input.Extent
	Columns int `json:"columns,omitempty"`
}

// measure gives each item its extent, or a fault. It takes those of all shards, since any may be a neighbour.
func (p *Plan) measure(ctx context.Context, items []*Item) error {
	unknown := slices.DeleteFunc(slices.Clone(items), func(item *Item) bool {
		for _, r := range item.earlier {
			if r.InputStamp == item.stamp && r.Extent != nil && r.Extent.Columns == p.Columns {
				item.extent = r.Extent
			}
		}
		return item.Fault != nil || item.extent != nil
	})
	var reporting sync.Mutex
	var done int64
	parallel.Do(len(unknown), func(i int) {
		item := unknown[i]
		item.Fault = guarded(item, func() Outcome {
			reader := input.Reader{Columns: p.Columns}
			extent, err := reader.Extent(progress.With(ctx, nil), item.Input)
			item.extent = &storedExtent{extent, p.Columns}
			return Outcome{Err: errors.Join(err, reader.Close())}
		}).Err
		reporting.Lock()
		defer reporting.Unlock()
		done++
		progress.Report(ctx, "Finding the tiles' bounds", done, int64(len(unknown)))
	})
	return ctx.Err()
}

// findNeighbors gives each item the tiles within the buffer of it. Its work is done again when any of those changes.
func (p *Plan) findNeighbors(items []*Item) {
	tiles := slices.DeleteFunc(slices.Clone(items), func(item *Item) bool { return item.Fault != nil || item.extent.Area == nil })
	west := func(tile *Item) float64 { return tile.extent.Area.Min[0] }
	slices.SortFunc(tiles, func(a, b *Item) int { return cmp.Compare(west(a), west(b)) })
	neighbors := map[*Item][]*Item{}
	for i, tile := range tiles {
		area := *tile.extent.Area
		beyond := sort.Search(len(tiles), func(j int) bool { return west(tiles[j])-area.Max[0] > p.Buffer })
		for _, other := range tiles[i+1 : beyond] {
			if area.Distance(*other.extent.Area) <= p.Buffer {
				neighbors[tile], neighbors[other] = append(neighbors[tile], other), append(neighbors[other], tile)
			}
		}
	}
	for tile, others := range neighbors {
		tile.borrow(append(others, tile), p.Buffer)
	}
}

// The host's budget over rimShare may hold the points that tiles lend.
const rimShare = 4

// shareRims lets the pending items share the reading of their neighbours.
func (p *Plan) shareRims(hostMemory int64) {
	var borrowers []*input.Buffered
	for _, item := range p.Pending {
		if item.buffered != nil {
			borrowers = append(borrowers, item.buffered)
		}
	}
	input.ShareRims(borrowers, memory.Budget(hostMemory)/rimShare)
}

// borrow takes the item's neighbours and itself.
func (item *Item) borrow(all []*Item, distance float64) {
	slices.SortFunc(all, func(a, b *Item) int { return input.CompareNames(a.place, b.place) })
	item.buffered = &input.Buffered{Own: slices.Index(all, item), Distance: distance}
	stamps := []string{item.job}
	for _, tile := range all {
		item.buffered.Tiles, stamps = append(item.buffered.Tiles, input.Tile{Path: tile.Input, Extent: tile.extent.Extent}), append(stamps, tile.stamp)
	}
	item.job = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", stamps)))
}
