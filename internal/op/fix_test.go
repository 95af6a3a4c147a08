package op

import (
	"slices"
	"testing"
)

func TestAFixAppliesOnlyToEarlierResultsThatItCanChange(t *testing.T) {
	operation := &Operation{Name: "test", Fixes: []Fix{{Words: "all"}, {Words: "deep", With: "by=depth solid"}, {Words: "LAS", Reads: ".las", Writes: ".npz"}}}
	for _, c := range []struct {
		revision      int
		given         Setting
		read, written string
		want          []string
	}{
		{0, Setting{"by", "depth"}, "a.LAS", "a.npz", []string{"all", "deep", "LAS"}},
		{0, Setting{"by", "silhouette"}, "a.las", "a.png", []string{"all"}},
		{1, Setting{"solid", "true"}, "a.stl", "a.npz", []string{"deep"}},
		{3, Setting{"by", "depth"}, "a.las", "a.npz", nil},
		{9, Setting{"by", "depth"}, "a.las", "a.npz", nil},
	} {
		steps := []*Step{{Operation: operation, Given: []Setting{c.given}}}
		revisions := RevisionsOf(steps)
		revisions["test"] = c.revision
		if got := revisions.FixesSince(steps, []string{c.read}, c.written); !slices.Equal(got, c.want) {
			t.Errorf("%+v gave %q", c, got)
		}
	}
	if got := Revisions(nil).FixesSince(nil, []string{"a.glb"}, "a.png"); len(got) == 0 {
		t.Error("no fix of a reader applies to the first release's picture of a glTF")
	}
}

// The first release makes each of these differently from some files.
func TestEveryKindOfChangedResultHasAFix(t *testing.T) {
	for _, c := range []struct {
		command       string
		given         Setting
		read, written string
	}{
		{"voxelize", Setting{"size", "0.1"}, "a.bin", "b.npz"},
		{"cast", Setting{"eye", "0,0,1e10"}, "a.stl", "b.npz"},
		{"cast", Setting{"lidar", "vlp16"}, "a.stl", "b.npz"},
		{"grid", Setting{"size", "1"}, "withheld.npz", "b.npz"},
		{"grid", Setting{"size", "1"}, "georeferenced.e57", "b.npz"},
		{"grid", Setting{"solid", "true"}, "a.stl", "b.npz"},
		{"distance", Setting{"query", "signed"}, "a.stl", "b.npz"},
		{"carve", Setting{"by", "depth"}, "a.binvox", "b.npz"},
		{"downsample", Setting{"size", "1"}, "a.bin", "b.npz"},
		{"occupancy", Setting{"size", "1"}, "a.bin", "b.npz"},
	} {
		steps := []*Step{{Operation: Lookup(c.command), Given: []Setting{c.given}}}
		if Revisions(nil).FixesSince(steps, []string{c.read}, c.written) == nil {
			t.Errorf("no fix applies to %+v", c)
		}
	}
}
