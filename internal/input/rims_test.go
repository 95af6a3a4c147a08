package input

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// Each of four tiles in a row is lent its neighbours' points. The last has colours, so the second lends in two forms.
func TestRimsAreTheSameWhetherSharedOrReadAgain(t *testing.T) {
	const rows, side, distance = 500, 10, 2
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	random, tiles, all := rand.New(rand.NewPCG(1, 2)), make([]Tile, 4), []float64{}
	reader := new(Reader)
	defer func() { check(reader.Close()) }()
	for i := range tiles {
		for range rows {
			all = append(all, side*(float64(i)+random.Float64()), side*random.Float64(), 0)
		}
		cloud := geom.NewCloud(all[3*rows*i:])
		if i == len(tiles)-1 {
			cloud.Colors = slices.Repeat([]float32{1}, 3*rows)
		}
		tiles[i].Path = filepath.Join(t.TempDir(), fmt.Sprint(i, ".ply"))
		check(format.Write(t.Context(), tiles[i].Path, cloud))
		var err error
		tiles[i].Extent, err = reader.Extent(t.Context(), tiles[i].Path)
		check(err)
	}
	var first []*geom.Cloud
	for _, room := range []int64{0, 3000, 1 << 20} {
		var borrowers []*Buffered
		for i := range tiles {
			borrowers = append(borrowers, &Buffered{Tiles: tiles[max(0, i-1):min(len(tiles), i+2)], Own: min(i, 1), Distance: distance})
		}
		ShareRims(borrowers, room)
		for i, b := range slices.Concat(borrowers, borrowers) { // An item may be tried again.
			_, got, err := reader.Cloud(t.Context(), Entry{Name: b.Tiles[b.Own].Path, Value: b}, Want{})
			check(err)
			var want []float64
			for p := range slices.Chunk(all, 3) {
				if b.area().distanceTo(geom.Vec3(p)) <= distance {
					want = append(want, p...)
				}
			}
			if first = append(first, got); !slices.Equal(got.Points.Data.([]float64), want) || !reflect.DeepEqual(got, first[i]) {
				t.Errorf("with room for %d bytes, tile %d has %d points; want %d, and the same each time", room, i, got.Len(), len(want)/3)
			}
		}
		if !borrowers[0].lenders[1].room.TryAcquire(room) {
			t.Errorf("not all of %d bytes were given back", room)
		}
	}
}
