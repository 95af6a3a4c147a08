package format_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestAnySpansOfFilesAreReadOutOfTurn(t *testing.T) {
	for _, names := range [][]string{
		{"laz/autzen_trim.laz"}, {"laz/pdrf8-1.4.laz"}, {"laz/simple-laszip-compressor-version-1.2r0.laz"}, {"las/extrabytes.las"},
		{"e57/bunnyInt32.e57"}, {"csv/autzen-bmx-largersample.csv"}, {"las/simple.las", "laz/simple.laz", "las/simple1_1.las"},
	} {
		var paths []string
		for _, name := range names {
			paths = append(paths, sharedtest.Path(t, "data/"+name))
		}
		tiles, err := format.OpenTiles(t.Context(), paths, format.Options{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = tiles.Close() })
		recordsOf := func(src geom.Source) (records []byte, stride int) {
			cloud, err := geom.Collect(t.Context(), src)
			if err != nil {
				t.Fatal(err)
			}
			layout := record.Plain(cloud)
			records = make([]byte, cloud.Len()*layout.Stride)
			if err := layout.Encode(records, record.Arrays(cloud), 0); err != nil {
				t.Fatal(err)
			}
			return records, layout.Stride
		}
		all, stride := recordsOf(tiles)
		cuts := rand.New(rand.NewPCG(1, 2)).Perm(tiles.Len() - 1)[:7]
		slices.Sort(cuts)
		var spans []record.Span
		var want []byte
		for ends := range slices.Chunk(append(cuts, tiles.Len()), 2) {
			spans, want = append(spans, record.Span{First: ends[0], Rows: ends[1] - ends[0]}), append(want, all[ends[0]*stride:ends[1]*stride]...)
		}
		if got, _ := recordsOf(record.ReaderOf(tiles).Stored.Only(spans).Source()); !bytes.Equal(got, want) {
			t.Errorf("%v: the rows %v are not those of the whole", names, spans)
		}
	}
}
