package input

import (
	"cmp"
	"testing"
)

func TestNamesSortTheirNumbersByValue(t *testing.T) {
	sorted := []string{
		"2/10.bin", "10/9.bin", "1305031102.175.pcd", "1305031102.5.pcd", "99999999999999999999.bin", "100000000000000000000.bin",
		"scan", "scan.pcd", "scan0.pcd", "scan02.pcd", "scan2.pcd", "scan2_9.pcd", "scan2_10.pcd", "scan10.pcd", "scana.pcd",
	}
	for i, a := range sorted {
		for j, b := range sorted {
			if got := CompareNames(a, b); got != cmp.Compare(i, j) {
				t.Errorf("%s against %s gives %d", a, b, got)
			}
		}
	}
}

func TestOnlyAShellsOrderIsWarnedOf(t *testing.T) {
	for _, c := range []struct {
		names    []string
		warnings int
	}{
		{[]string{"s1.pcd", "s10.pcd", "s11.pcd", "s2.pcd"}, 1},
		{[]string{"s10.pcd", "s11.pcd", "s1.pcd", "s2.pcd"}, 1},
		{[]string{"s1.pcd", "s2.pcd", "s10.pcd"}, 0},
		{[]string{"s10.pcd", "s2.pcd", "s1.pcd"}, 0},
		{[]string{"a.pcd", "B.pcd"}, 0},
	} {
		var r Reader
		if r.WarnOfTextOrder(Files(c.names...)); len(r.Warnings) != c.warnings {
			t.Errorf("%v gives %q", c.names, r.Warnings)
		}
	}
}
