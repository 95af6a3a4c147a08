package format_test

import (
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func words(name string, cells ...string) geom.NamedArray {
	width, all := 0, ""
	for _, cell := range cells {
		width = max(width, len(cell))
	}
	for _, cell := range cells {
		all += padded(cell, width)
	}
	return geom.NamedArray{Name: name, Array: geom.NewArray([]byte(all), len(cells), width), Role: geom.TextRole}
}

func TestTextColumnsAreKeptOrNamedAsLost(t *testing.T) {
	const content = "x,y,z,label,note\n1,2,3,oak,\"12\"\" pipe, bent\"\n4,5,6,Föhre,\n7,8,9,elm,by the gate\n"
	cloud := textCloud(t, "a.csv", content)
	want := []geom.NamedArray{words("label", "oak", "Föhre", "elm"), words("note", `12" pipe, bent`, "", "by the gate")}
	equal(t, cloud.Attributes, want)
	equal(t, written(t, "a.csv", &cloud), content)
	for _, name := range []string{"a.csv", "a.txt", "a.npz"} {
		equal(t, rewritten(t, name, &cloud).Vertices.Attributes, want)
		equal(t, format.Losses(name, &cloud), nil)
	}
	for _, name := range []string{"a.ply", "a.pcd", "a.las", "a.xyz"} {
		equal(t, format.Losses(name, &cloud), []string{`the text column "label"`, `the text column "note"`})
		equal(t, rewritten(t, name, &cloud).Vertices.Len(), 3)
	}
	equal(t, textCloud(t, "a.txt", "1.5 2 3 old oak\n4 5 6 elm\n").Attributes, []geom.NamedArray{words("column_4", "old oak", "elm")})

	joined, _ := joinTiles(t, saveAs(t, "a.csv", "x,y,z,kind\n1,2,3,oak\n"), saveAs(t, "b.csv", "x,y,z,kind\n1,2,3,birch\n"))
	equal(t, joined.Attributes, []geom.NamedArray{words("kind", "oak", "birch")})

	long := textCloud(t, "a.csv", "x,y,z,essay\n1,2,3,"+strings.Repeat("a", 2000)+"\n")
	equal(t, format.Losses("a.csv", &long), []string{`the text column "essay", which has a cell of 2000 bytes`})
}

func TestWordsStayWordsInASpreadsheet(t *testing.T) {
	equal(t, written(t, "a.csv", pointWith(words("a", "=1+1"), words("b", "-3"), words("c", "x;=1\ny"))), "x,y,z,a,b,c\n1,2,3,'=1+1,-3,\"x;=1 y\"\n")
}
