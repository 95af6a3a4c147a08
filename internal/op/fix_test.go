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
