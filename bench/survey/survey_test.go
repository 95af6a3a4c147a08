package main

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func written(t *testing.T, name, form, extension string) (cloud, string) {
	path := filepath.Join(t.TempDir(), form+extension)
	c, err := parseCloud(name)
	if err = cmp.Or(err, write(c, form, path)); err != nil {
		t.Fatal(err)
	}
	return c, path
}

func TestEveryFormHoldsEachPointOnce(t *testing.T) {
	for form, extension := range map[string]string{"las": ".las", "shuffled": ".las", "las3": ".las", "las7": ".las", "ply": ".ply", "pcd": ".pcd"} {
		c, path := written(t, "survey-70k", form, extension)
		file, err := format.Open(t.Context(), path, format.Options{})
		if err != nil {
			t.Fatal(err)
		}
		read, err := geom.Collect(t.Context(), file)
		if err = cmp.Or(err, file.Close()); err != nil {
			t.Fatal(err)
		}
		balance := map[[3]float64]int{}
		for i := range c.points {
			p := c.point(i)
			at := [3]float64{p.position(0), p.position(1), p.position(2)}
			for axis := 0; axis < 3 && form == "pcd"; axis++ {
				at[axis] = float64(float32(float64(p.steps[axis]) * scale))
			}
			balance[at]++
			balance[read.Point(i)]--
		}
		if slices.Max(slices.Collect(maps.Values(balance))) != 0 || read.Len() != c.points || read.HasColor() != (form == "las3" || form == "las7") {
			t.Errorf("%s does not hold the cloud", form)
		}
	}
}

func TestTheChecksPassTheRightOutputAndNoOther(t *testing.T) {
	c, input := written(t, "town-5k", "las", ".las")
	in, err := openLAS(input)
	if err != nil {
		t.Fatal(err)
	}
	_ = in.Close() // its header is all that we need
	l := lattice{in.Bounds[0].Low - 0.25, in.Bounds[1].Low - 0.25, in.Bounds[2].Low - 0.25}
	voxels := map[uint64][]point{}
	for i := range c.points {
		voxels[l.key(c.point(i))] = append(voxels[l.key(c.point(i))], c.point(i))
	}
	var right []point
	for _, key := range slices.Sorted(maps.Keys(voxels)) {
		sum := 0
		for _, p := range voxels[key] {
			sum += int(p.intensity)
		}
		right = append(right, point{voxels[key][0].steps, uint16(sum / len(voxels[key]))})
	}
	save := func(points []point) string {
		path, f := filepath.Join(t.TempDir(), "out.las"), forms["las"]
		content := f.header(len(points), point{}, point{})
		for _, p := range points {
			content = append(content, make([]byte, f.recordBytes)...)
			f.put(content[len(content)-f.recordBytes:], p, 0)
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	reference := save(right)
	for name, change := range map[string]func([]point) []point{
		"right":     func(p []point) []point { return p },
		"short":     func(p []point) []point { return p[:len(p)-1] },
		"swapped":   func(p []point) []point { p[7], p[8] = p[8], p[7]; return p },
		"intensity": func(p []point) []point { p[7].intensity++; return p },
		"moved":     func(p []point) []point { p[len(p)-1].steps[2] += 100; return p },
	} {
		output := save(change(slices.Clone(right)))
		for i, err := range []error{checkVoxels(c, input, output), checkAlike(reference, output), checkKept(-1, reference, output)} {
			if (err == nil) != (name == "right") {
				t.Errorf("%s, check %d: %v", name, i, err)
			}
		}
	}
}
