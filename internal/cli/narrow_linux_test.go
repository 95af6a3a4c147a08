package cli

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// writeSquares saves a square of tiles of side 100, and returns their bytes.
func writeSquares(t *testing.T, across, rows int, extension string) (bytes float64) {
	inFolder(t)
	check(os.Mkdir("tiles", 0o700))
	random := rand.New(rand.NewPCG(1, 2))
	for i := range across * across {
		xyz := make([]float64, 0, 3*rows)
		for row := range rows {
			x, y := 10_000*(i%across)+min(row, 1)*random.IntN(10_000), 10_000*(i/across)+random.IntN(10_000)
			xyz = append(xyz, 0.01*float64(x), 0.01*float64(y), 0.01*float64(random.IntN(100)))
		}
		path := fmt.Sprint("tiles/", i, ".", extension)
		check(format.Write(t.Context(), path, geom.NewCloud(xyz)))
		bytes += float64(must(os.Stat(path)).Size())
	}
	return bytes
}

// bytesReadBy goes by the system's count for this process.
func bytesReadBy(work func()) float64 {
	count := func() (bytes float64) {
		must(fmt.Sscanf(string(must(os.ReadFile("/proc/self/io"))), "rchar: %g", &bytes))
		return bytes
	}
	before := count()
	work()
	return count() - before
}

func TestFilterReadsOnlyWhatMeetsItsBox(t *testing.T) {
	for _, c := range []struct {
		extension    string
		across, rows int
		mostShare    float64
	}{{"laz", 3, 50_000, 0.25}, {"copc.laz", 1, 300_000, 0.25}} {
		size := writeSquares(t, c.across, c.rows, c.extension)
		const tests = " --min 85,85,0 --max 95,95,1 --every 3 --json"
		voxcast(t, "convert tiles then filter -o want.las"+tests).succeeded(t)
		for _, device := range []string{"cpu", "auto"} {
			read := bytesReadBy(func() {
				voxcast(t, "filter tiles -o got.las --device "+device+tests).printed(t, map[string]any{"points": c.across * c.across * c.rows})
			})
			if read > size*c.mostShare {
				t.Errorf("%s on %s: %.0f of %.0f bytes were read", c.extension, device, read, size)
			}
		}
		eachDevice(t, func(t *testing.T, flags string) {
			voxcast(t, "filter tiles -o got.las "+flags+tests).succeeded(t)
			if !slices.Equal(must(os.ReadFile("got.las")), must(os.ReadFile("want.las"))) || readCloud(t, "got.las").Len() == 0 {
				t.Errorf("%s: the result is not that of the whole", c.extension)
			}
		})
	}
}

// shrinkHeaders makes each tile claim only the tenth of its area that has its first point.
func shrinkHeaders() {
	const greatestXAt = 179
	for _, path := range must(filepath.Glob("tiles/*")) {
		content := must(os.ReadFile(path))
		var greatest float64
		must(binary.Decode(content[greatestXAt:], binary.LittleEndian, &greatest))
		must(binary.Encode(content[greatestXAt:], binary.LittleEndian, greatest-90))
		check(os.WriteFile(path, content, 0o600))
	}
}

func TestHeadersThatHidePointsChangeNoResult(t *testing.T) {
	writeSquares(t, 2, 2000, "laz")
	const filter, batch = "filter tiles --min 50,0,0 --max 105,50,1 --json ", "batch tiles --buffer 5 --json --out %s -- downsample --size 5 --origin world"
	want := voxcast(t, filter+"-o want.las").succeeded(t)
	voxcast(t, fmt.Sprintf(batch, "want")).succeeded(t)
	shrinkHeaders()
	eachDevice(t, func(t *testing.T, flags string) {
		voxcast(t, filter+"-o got.las "+flags).printed(t, map[string]any{"points": 8000, "kept_points": want["kept_points"]})
		if !slices.Equal(must(os.ReadFile("got.las")), must(os.ReadFile("want.las"))) {
			t.Error("the filter's result differs")
		}
	})
	voxcast(t, fmt.Sprintf(batch, "got")).succeeded(t)
	if !slices.Equal(rowsIn(t, "got/*.npz"), rowsIn(t, "want/*.npz")) {
		t.Error("the batch's results differ")
	}
}

func TestABufferReadsANeighbourOnceAndOnlyTheRimOfCOPC(t *testing.T) {
	// A tile is read for its bounds, for itself and once for all its neighbours. Each of them also opens it.
	for _, c := range []struct {
		extension    string
		across, rows int
		mostPasses   float64
	}{{"laz", 3, 50_000, 4.2}, {"copc.laz", 2, 150_000, 3.2}} {
		size := writeSquares(t, c.across, c.rows, c.extension)
		const flags = " --size 4.5 --origin world --json --device cpu"
		voxcast(t, "downsample tiles -o whole.npz"+flags).succeeded(t)
		read := bytesReadBy(func() { voxcast(t, "batch tiles --out out --buffer 4.5 -- downsample"+flags).succeeded(t) })
		if read > c.mostPasses*size {
			t.Errorf("%s: the tiles were read %.2f times", c.extension, read/size)
		}
		if !slices.Equal(rowsIn(t, "whole.npz"), rowsIn(t, "out/*.npz")) {
			t.Errorf("%s: the tiles do not give the whole", c.extension)
		}
	}
}
