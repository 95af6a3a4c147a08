package format_test

import (
	"strings"
	"testing"
)

// twoScans has a coloured scan that is turned a quarter about z, and a plain one that is only moved.
const twoScans = `1
3
500000 5400000 10
0 1 0
-1 0 0
0 0 1
0 1 0 0
-1 0 0 0
0 0 1 0
500000 5400000 10 1
1 2 3.125 0.25 255 51 0
0.000000 -0.000000 0.000000 0.5 0 0 0
0 0 1 0.75 0 0 255
2
1
0 0 -1
1 0 0
0 1 0
0 0 1
1 0 0 0
0 1 0 0
0 0 1 0
0 0 -1 1
0 0 0 0.5
4 5 6 0.125
`

func TestPTXScansArePlacedAndTheirMissesLeftOut(t *testing.T) {
	for _, content := range []string{twoScans, strings.ReplaceAll(twoScans, "\n", " \r\n")} {
		cloud := cloudOf(t, content)
		equal(t, cloud.Points.Data, any([]float64{499998, 5400001, 13.125, 500000, 5400000, 11, 4, 5, 5}))
		equal(t, cloud.Colors, []float32{1, 0.2, 0, 0, 0, 1, 0, 0, 0})
		equal(t, attribute(t, cloud, "intensity"), any([]float64{0.25, 0.75, 0.125}))
		equal(t, attribute(t, cloud, "scan_index"), any([]uint32{0, 0, 1}))
	}
}

func TestPTXRefusals(t *testing.T) {
	edit := func(old, with string) string { return strings.Replace(twoScans, old, with, 1) }
	wantRefusalsAs(t, "a.ptx", map[string]string{
		"scan 2 promises 1 more beams":          edit("4 5 6 0.125\n", ""),
		"line 13: a scan's count":               edit("1\n3\n", "1\n2\n"),
		"line 11: a point is x y z":             edit(" 51 0", " 51"),
		`line 25: "6,5" is not a number`:        edit("4 5 6", "4 5 6,5"),
		"line 7: a scan's header has 4 numbers": edit("0 1 0 0", "0 1 0"),
		"line 10: the scan's matrix must be":    edit("0 1 0 0", "0 1 0 500000"),
	})
}

func FuzzPTX(f *testing.F) { fuzz(f, readSoundMeshNamed("a.ptx"), twoScans) }
