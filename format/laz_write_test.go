package format_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestLAZOfEachSampleHoldsWhatItsLASDoes(t *testing.T) {
	for _, s := range samples(t, "las", "laz") {
		t.Run(s.Path, func(t *testing.T) {
			source := sharedtest.Path(t, "data/"+s.Path)
			content, path := contentOf(t, source), filepath.Join(t.TempDir(), "scan.laz")
			result, err := format.WriteCloud(t.Context(), path, open(t, source))
			if pointFormat := content[104] & 15; pointFormat == 4 || pointFormat == 5 || pointFormat > 8 {
				wantError(t, err, path, "waveforms")
				return
			}
			check(t, err)
			want, plain := streamed(t, "scan.las", open(t, source))
			got, _ := streamed(t, "scan.las", open(t, path))
			equal(t, got == want, true)
			equal(t, result.Lost, plain.Lost)
			if strings.HasSuffix(source, ".las") {
				equal(t, lasRecords(got) == lasRecords(content), true)
			} else if size := len(contentOf(t, path)); size > len(content)*105/100 {
				t.Errorf("it takes %d bytes, and the source %d", size, len(content))
			}
		})
	}
}

func TestASecondPassOverManyChunksStartsAfresh(t *testing.T) {
	const n = 300_000 // a whole number of chunks
	cloud := scannedCloud(n)
	cloud.Attributes[2].Data.([]uint8)[n-1] = 200 // This class needs another point format.
	pieces, path := &cutCloud{cloud: cloud, size: 7000}, filepath.Join(t.TempDir(), "a.laz")
	_, err := format.WriteCloud(t.Context(), path, pieces)
	check(t, err)
	equal(t, pieces.passes > 1, true)
	got, _ := streamed(t, "a.las", open(t, path))
	equal(t, lasRecords(got) == lasRecords(written(t, "a.las", cloud)), true)
}

func TestLAZRefusesWhatItCannotHold(t *testing.T) {
	waveforms, _ := lazFixture(t, 9)
	wide := geom.NewCloud([]float64{1, 2, 3})
	wide.Attributes = []geom.NamedArray{named("features", make([]float64, 520), 1, 520)}
	for _, c := range []struct {
		name, cause string
		cloud       *geom.Cloud
	}{
		{"a.laz", "waveforms (point format 9) are not written as LAZ; write .las", new(cloudOf(t, waveforms))},
		{"a.laz", "limit of 4096; write .las", wide},
		{"a.COPC.laz", "limit of 4096; write .las", wide},
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, c.name)
		wantError(t, format.Write(t.Context(), path, c.cloud), path, c.cause)
		left, err := os.ReadDir(folder)
		check(t, err)
		equal(t, len(left), 0)
	}
}
