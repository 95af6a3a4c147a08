package format_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestDigitsAreKeptHoweverLateTheyCome(t *testing.T) {
	const early = 70_000 // more than are surveyed at a time
	rows := strings.Repeat("1.5 2 3 4 0.25\n", early) + "0.1 5400000.234 3 4 0.25\n1 2 3 123456789.125 1e20\n"
	for name, header := range map[string]string{
		"a.ply": plyFile("ascii", fmt.Sprintf("element vertex %d\n%sproperty float t\nproperty float i\n", early+2, floatXYZ)),
		"a.pcd": fmt.Sprintf("FIELDS x y z t i\nPOINTS %d\nDATA ascii\n", early+2),
		"a.txt": "x y z t i\n",
	} {
		cloud := textCloud(t, name, header+rows)
		equal(t, cloud.Point(early), geom.Vec3{0.1, 5400000.234, 3})
		equal(t, attribute(t, cloud, "t").([]float64)[early+1], 123456789.125)
		_, isNarrow := attribute(t, cloud, "i").([]float32)
		equal(t, isNarrow, name != "a.txt")
	}
	afterList := plyFile("ascii", "element vertex 1\nproperty list uchar int seen\n"+floatXYZ) + "2 7 8 1 5400000.234 3\n"
	cloud := cloudOf(t, afterList)
	equal(t, cloud.Point(0), geom.Vec3{1, 5400000.234, 3})
}

func TestLongWholeNumbersInTablesAreExact(t *testing.T) {
	cloud := textCloud(t, "a.csv", "x,y,z,stamp,hash,count\n"+strings.Repeat("1,2,0.12345678901234567,-5,6,7\n", 1500)+
		"1,2,3,1700000000123456789,18446744073709551615,1234567890123456\n")
	equal(t, attribute(t, cloud, "stamp").([]int64)[1499:], []int64{-5, 1700000000123456789})
	equal(t, attribute(t, cloud, "hash").([]uint64)[1499:], []uint64{6, math.MaxUint64})
	equal(t, attribute(t, cloud, "count").([]float64)[1499:], []float64{7, 1234567890123456})
}

func TestEveryTextFormatReadsWhatCLibrariesPrintForNaNAndInfinity(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for word, want := range map[string]float64{
		"-1.#IND": nan, "-1.#IND00": nan, "1.#QNAN0": nan, "-1.#IND00e+000": nan, "1.#R": nan, "-nan(ind)": nan,
		"1.#INF": inf, "-1.#INF00": -inf, "1.#J": inf,
	} {
		for name, content := range map[string]string{
			"a.ply":        plyFile("ascii", "element vertex 1\n"+floatXYZ) + "1 %s 3\n",
			"a.pcd":        "FIELDS x y z\nPOINTS 1\nDATA ascii\n1 %s 3\n",
			"a.obj":        "v 1 %s \\\n3.#a remark\n",
			"a.off":        "OFF 1 0 0\n1 %s 3\n",
			"a.stl":        "solid\nfacet normal -1.#IND 0 0\nvertex 1 %s 3\nvertex 0 0 0\nvertex 0 0 0\nendsolid\n",
			"a.xyz":        "1 %s 3\n",
			"a.csv":        "x,y,z\n1,%s,3\n",
			"points3D.txt": "1 1 %s 3 0 0 0 1\n",
		} {
			cloud := textCloud(t, name, fmt.Sprintf(content, word))
			equal(t, fmt.Sprint(name, word, cloud.Point(0)), fmt.Sprint(name, word, geom.Vec3{1, want, 3}))
		}
	}
}
