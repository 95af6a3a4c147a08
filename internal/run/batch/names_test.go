package batch

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNamesSayAsLittleAsTellsThemApart(t *testing.T) {
	want := map[string]string{
		"/d/alone/scan.bin":  "scan.npz",
		"/d/00/scans/1.bin":  "00_scans_1.npz",
		"/d/00/scans/2.bin":  "00_scans_2.npz",
		"/d/01/scans/1.bin":  "01_scans_1.npz",
		"/d/alone/part.stl":  "part_stl.npz",
		"/d/alone/Part.obj":  "Part_obj.npz",
		"/d/alone/input.npz": "input_npz.npz",
	}
	for place, name := range maps.Clone(want) {
		delete(want, place)
		want[filepath.FromSlash(place)] = name
	}
	got := nameOutputs(slices.Sorted(maps.Keys(want)), nil, map[string]bool{"input.npz": true}, ".npz")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNamesAreUniqueWhicheverShardStartsFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	for range 500 {
		var places []string
		for range 12 {
			places = append(places, filepath.Join("/d", pick("", "a", "A", "a/b", "a_b"),
				pick("x", "X", "x_ply", "a_x", "b_x", "\u00e9", "e\u0301", strings.Repeat("n", 250))+pick(".ply", ".PLY", ".las")))
		}
		slices.Sort(places)
		places = slices.Compact(places)
		inputs := map[string]bool{"x.ply": true}
		names, seen, given := nameOutputs(places, nil, inputs, ".ply"), maps.Clone(inputs), map[string]string{}
		for _, place := range places {
			name := names[place]
			if own := stem(place); seen[folded(name)] || len(name) > 255 || len(own) < longestName && !strings.Contains(name, own) {
				t.Fatalf("%s is named %s, among %q", place, name, names)
			}
			if seen[folded(name)] = true; random.IntN(2) == 0 {
				given[place] = name
			}
		}
		if diff := cmp.Diff(names, nameOutputs(places, given, inputs, ".ply")); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestOnlyCOPCIsNamedAsCOPC(t *testing.T) {
	for suffix, want := range map[string]string{".laz": "a_copc.laz", ".las": "a.copc.las", ".copc.laz": "a.copc.laz"} {
		if got := nameOutputs([]string{"a.copc.laz"}, nil, nil, suffix)["a.copc.laz"]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
