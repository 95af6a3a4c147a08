package format_test

import (
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/format/internal/las"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestLAZGivesEveryByteOfEveryPointFormat(t *testing.T) {
	for pointFormat := range 11 {
		content, checksum := lazFixture(t, pointFormat)
		cloud := cloudOf(t, content)
		records := lasRecords(written(t, "plain.las", &cloud))
		if got := fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(records))); got != checksum {
			t.Errorf("point format %d: the records have checksum %s, want %s", pointFormat, got, checksum)
		}
	}
}

func TestLAZSamplesEqualTheirLASTwins(t *testing.T) {
	for compressed, plain := range map[string]string{
		"simple": "simple", "simple-laszip-compressor-version-1.2r0": "simple", "extra": "extrabytes",
		"1_4_w_evlr": "1_4_w_evlr", "pdrf7-v4-1.4": "pdrf7-v4-1.4", "pdrf8-1.4": "pdrf8-1.4",
	} {
		t.Run(compressed, func(t *testing.T) {
			got := cloudOf(t, contentOf(t, sharedtest.Path(t, "data/laz/"+compressed+".laz")))
			want := cloudOf(t, contentOf(t, sharedtest.Path(t, "data/las/"+plain+".las")))
			want.Georeference.LAS.System = got.Georeference.LAS.System // Some compressors put their own name there.
			equal(t, got, want)
		})
	}
}

func TestLAZChunksOfEveryArrangement(t *testing.T) {
	for _, pointFormat := range []int{3, 7} {
		file := lazParts(t, pointFormat, 1)
		one := cloudOf(t, file.String())
		file.chunks = 9
		equal(t, cloudOf(t, file.unlisted()).Colors, slices.Repeat(one.Colors, 9))
		for _, file.varying = range []bool{false, true} {
			for _, file.piped = range []bool{false, true} {
				many := cloudOf(t, file.String())
				equal(t, many.Points.Data.([]float64), slices.Repeat(one.Points.Data.([]float64), 9))
				equal(t, many.Colors, slices.Repeat(one.Colors, 9))
			}
		}
	}
	copc := lazParts(t, 7, 3)
	copc.varying = true
	equal(t, cloudOf(t, overwritten(copc.String(), copc.schemeAt()+12, uint32(0))), cloudOf(t, copc.String()))
	file := lazParts(t, 5, 1)
	equal(t, cloudOf(t, file.oneStream()), cloudOf(t, file.String()))
	file.chunks = 0
	equal(t, new(cloudOf(t, file.String())).Len(), 0)
}

func TestLAZSkipsLayersThatAreNotWanted(t *testing.T) {
	file := lazParts(t, 10, 1)
	want := cloudOf(t, file.String())
	file.chunk = overwritten(file.chunk, len(file.chunk)-500, make([]byte, 400)) // The wave packets come last.
	path := save(t, file.String())
	_, err := load(t, path)
	wantError(t, err, path, "damaged")

	skipping, err := format.Open(t.Context(), path, format.Options{SkipAttributes: true})
	check(t, err)
	got, err := skipping.Cloud(t.Context())
	check(t, err)
	check(t, skipping.Close())
	want.Attributes = nil
	equal(t, *got, want)
}

func TestLAZColorDepthIsDecidedForTheWholeFile(t *testing.T) {
	const points = 170_000 // More than is decoded at once.
	for deep, red := range map[bool]float32{false: 0.2, true: 51.0 / 65535} {
		file := open(t, save(t, dimLAZ(t, points, deep).String()))
		var readers errgroup.Group
		for range 3 {
			readers.Go(func() error {
				cloud, err := file.Cloud(t.Context())
				if err == nil {
					equal(t, []any{cloud.Len(), cloud.Colors[0], cloud.Georeference.EightBitColor}, []any{points, red, !deep})
				}
				return err
			})
		}
		check(t, readers.Wait())
	}
}

// countedFile counts the bytes that are read from it.
type countedFile struct {
	*strings.Reader
	bytes atomic.Int64
}

func (c *countedFile) ReadAt(into []byte, at int64) (int, error) {
	c.bytes.Add(int64(len(into)))
	return c.Reader.ReadAt(into, at)
}

func TestLAZIsDecodedOnceWhateverItsColors(t *testing.T) {
	for _, deep := range []bool{false, true} {
		file := dimLAZ(t, 500, deep)
		file.chunks = 2700 // More records than are kept in memory.
		content := &countedFile{Reader: strings.NewReader(file.String())}
		cloud, err := las.Open(table.Input{SectionReader: io.NewSectionReader(content, 0, content.Size()), SkipAttributes: true})
		check(t, err)
		cloud.Attributes = nil
		content.bytes.Store(0)
		whole, err := geom.Collect(t.Context(), cloud)
		check(t, err)
		equal(t, slices.Equal(whole.Colors, slices.Repeat(cloudOf(t, dimLAZ(t, 500, deep).String()).Colors, file.chunks)), true)
		equal(t, content.bytes.Load(), int64(file.chunks*len(file.chunk)))
	}
}

func TestLAZCutAnywhereIsAnError(t *testing.T) {
	piped := lazParts(t, 8, 2)
	piped.piped = true
	for _, content := range []string{lazParts(t, 3, 2).String(), piped.String(), piped.unlisted(), lazParts(t, 1, 1).oneStream()} {
		for size := len(content) - 1; size > 4; size -= 1 + (len(content)-size)/20 {
			if _, err := load(t, save(t, content[:size])); err == nil {
				t.Fatalf("%d of %d bytes were accepted", size, len(content))
			}
		}
	}
}

func TestLAZRefusals(t *testing.T) {
	file, layered := lazParts(t, 3, 2), lazParts(t, 6, 2).String()
	content, scheme := file.String(), file.schemeAt()
	wantRefusals(t, map[string]string{
		"compressor 4":                    overwritten(content, scheme, uint16(4)),
		"version 7 of LAZ item 6":         overwritten(content, scheme+38, uint16(7)),
		"does not describe the header's":  overwritten(content, scheme+36, uint16(21)),
		"limit of 4096":                   overwritten(content, 105, uint16(5000)),
		"promises 1099511627776 points":   overwritten(content, 247, uint64(1<<40)),
		"count of points":                 overwritten(content, 247, uint64(241)),
		"header's count":                  overwritten(content, 247, uint64(0)),
		"not that of the compressed":      overwritten(layered, 247, uint64(239)),
		"compressed points are damaged":   overwritten(content, 247, uint64(239)),
		"are damaged":                     overwritten(file.unlisted(), 247, uint64(120)),
		"points are damaged":              overwritten(content, len(content)-900, uint32(0)),
		"damaged or cut short":            overwritten(file.oneStream(), 247, uint64(1_000_000)),
		"table of compressed chunks is m": overwritten(content, len(file.header), int64(len(file.header))),
	})
}

func FuzzLAZ(f *testing.F) {
	varying := lazParts(f, 10, 2)
	varying.varying, varying.piped = true, true
	seeds := []string{varying.String(), lazParts(f, 0, 2).unlisted(), lazParts(f, 5, 1).oneStream()}
	for pointFormat := range 11 {
		seeds = append(seeds, lazParts(f, pointFormat, 1).String())
	}
	fuzz(f, readSoundMesh, seeds...)
}
