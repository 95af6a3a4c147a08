package cli

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// cellsIn returns the cells of some rasters that are not empty, by their numbers from zero, and the box of all.
// No cell may have a value in two files.
func cellsIn(t *testing.T, glob string) (cells map[image.Point]float64, extent image.Rectangle) {
	t.Helper()
	cells = map[image.Point]float64{}
	for _, path := range must(filepath.Glob(glob)) {
		arrays := readArchive(t, path)
		origin, size, shape := arrays["origin"].Data.([]float64), arrays["cell_size"].Data.([]float64)[0], arrays["raster"].Shape
		corner := image.Pt(int(math.Round(origin[0]/size)), int(math.Round(origin[1]/size)))
		_, isCount := arrays["raster"].Data.([]uint32)
		given := len(cells)
		for i, value := range record.Floats[float64](arrays["raster"].Data) {
			cell := corner.Add(image.Pt(i%shape[1], -1-i/shape[1]))
			if math.IsNaN(value) || isCount && value == 0 {
				continue
			}
			if _, isTaken := cells[cell]; isTaken {
				t.Fatalf("%s has the cell %v, and so has another file", path, cell)
			}
			cells[cell] = value
		}
		if len(cells) > given {
			extent = extent.Union(image.Rect(0, -shape[0], shape[1], 0).Add(corner))
		}
	}
	return cells, extent
}

func TestRasterPutsNorthUpAndLeavesOutNoise(t *testing.T) {
	inFolder(t)
	scan := geom.NewCloud([]float64{-2, 4, 1, -0.01, 5.99, 4, 2, 6, 9, -1, 5, -50, 40, 40, 500, -40, 0, 7})
	scan.Attributes = []geom.NamedArray{
		named("intensity", []uint16{10, 15, 30, 0, 0, 0}, 6), named("classification", []uint8{2, 1, 2, 7, 18, 2}, 6),
		named("classification_flags", []uint8{0, 0, 0, 0, 0, 4}, 6), named("gps_time", []float64{1e9 + 0.25, 1e9 + 0.5, 1, 0, 0, 0}, 6),
	}
	check(format.Write(t.Context(), "scan.las", scan))
	eachDevice(t, func(t *testing.T, device string) {
		for flags, want := range map[string]string{
			"":                           "[]float32{NaN, NaN, 9, 4, NaN, NaN}",
			"--stat min":                 "[]float32{NaN, NaN, 9, 1, NaN, NaN}",
			"--stat mean":                "[]float32{NaN, NaN, 9, 2.5, NaN, NaN}",
			"--stat count":               "[]uint32{0x0, 0x0, 0x1, 0x2, 0x0, 0x0}",
			"--stat mean --of Intensity": "[]float32{NaN, NaN, 30, 12.5, NaN, NaN}",
			"--stat mean --of gps_time":  "[]float64{NaN, NaN, 1, 1.000000000375e+09, NaN, NaN}",
		} {
			voxcast(t, "raster scan.las --size 2 -o out.npz --json "+flags+device).printed(t, map[string]any{
				"points": 6, "used_points": 3, "rows": 2, "columns": 3, "cells": 2, "filled_cells": 0, "origin": []int{-2, 8},
			})
			if got := fmt.Sprintf("%#v", readArchive(t, "out.npz")["raster"].Data); got != want {
				t.Errorf("%s: got %s, want %s", flags, got, want)
			}
			requireArrays(t, "out.npz", named("origin", []float64{-2, 8}, 2))
		}
	})
}

// writeHills saves four by three tiles of 20 m, with a pond on an edge. The tile at one corner has nothing but trees.
func writeHills(t *testing.T, pondRadius float64) {
	inFolder(t)
	check(os.Mkdir("tiles", 0o700))
	random := rand.New(rand.NewPCG(3, 4))
	for tile := range 12 {
		var xyz []float64
		var classes []uint8
		for range 1500 {
			x, y := float64(tile%4*2000+random.IntN(2000))/100, float64(tile/4*2000+random.IntN(2000))/100
			if math.Hypot(x-20, y-30) > pondRadius {
				xyz, classes = append(xyz, 5e5+x, 5e6+y, math.Round(300*math.Sin(x/7)*math.Cos(y/5))/100), append(classes, 2)
				if random.IntN(4) == 0 || tile == 3 {
					classes[len(classes)-1] = 5
				}
			}
		}
		c := geom.NewCloud(xyz)
		c.Attributes = []geom.NamedArray{named("classification", classes, len(classes))}
		c.Georeference = &geom.Georeference{GeoKeys: zone10, Scale: geom.Vec3{0.01, 0.01, 0.01}, Offset: geom.Vec3{5e5, 5e6, 0}}
		check(format.Write(t.Context(), fmt.Sprintf("tiles/%d.las", tile), c))
	}
}

func TestBufferedRastersMeetWithoutASeam(t *testing.T) {
	writeHills(t, 2)
	voxcast(t, "convert tiles -o joined.las --json").succeeded(t)
	const ground = "filter %s --where classification==2 then "
	for _, c := range []struct{ buffer, chain string }{
		{"10", "raster %s --size 0.5 --fill"},
		{"10", "raster %s --size 0.7 --stat mean --fill"},
		{"3", "raster %s --size 3 --stat count"},
		{"8", "raster %s --size 8 --stat min"},
		{"50", "raster %s --size 50 --stat mean"},
		{"1", ground + "raster --size 1"},
		{"15", ground + "raster --size 0.9 --stat mean --fill"},
	} {
		voxcast(t, fmt.Sprintf(c.chain, "joined.las")+" -o joined.npz --json").succeeded(t)
		voxcast(t, fmt.Sprintf(c.chain, "tiles")+" -o whole.npz --json").succeeded(t)
		got := voxcast(t, "batch tiles --out out --ext npz --json --buffer "+c.buffer+" -- "+fmt.Sprintf(c.chain, "")).printed(t, map[string]any{"ok": 12})
		want, wantExtent := cellsIn(t, "joined.npz")
		for _, glob := range []string{"whole.npz", "out/*.npz"} {
			if cells, extent := cellsIn(t, glob); !cmp.Equal(cells, want) || extent != wantExtent {
				t.Errorf("%s: %s has %d cells in %v, which are not the %d in %v", c.chain, glob, len(cells), extent, len(want), wantExtent)
			}
		}
		if report := string(must(os.ReadFile("out/report.jsonl"))); strings.Contains(got.stderr+report, "seam") {
			t.Errorf("%s: %s%s", c.chain, got.stderr, report)
		}
	}
}

func TestBufferedRastersOfAGridOfTilesDoNotOverlap(t *testing.T) {
	writeHills(t, 0)
	for _, size := range []string{"1", "3", "8"} { // With 8, some edges run through the cells' centres.
		voxcast(t, "batch tiles --out out --ext npz --json --buffer 8 -- raster --size "+size).succeeded(t)
		_, extent := cellsIn(t, "out/*.npz")
		cells := 0
		for _, path := range must(filepath.Glob("out/*.npz")) {
			cells += len(readArchive(t, path)["raster"].Data.([]float32))
		}
		if cells == 0 || cells != extent.Dx()*extent.Dy() {
			t.Errorf("with size %s the tiles have %d cells, and their mosaic %v", size, cells, extent.Size())
		}
	}
}

func TestAGapWiderThanTheBufferIsNamed(t *testing.T) {
	writeHills(t, 9)
	const raster = " raster --size 1 --fill"
	voxcast(t, raster+" tiles -o whole.npz --json").succeeded(t)
	want, _ := cellsIn(t, "whole.npz")
	for buffer, runs := 3, 0; ; runs++ {
		voxcast(t, fmt.Sprintf("batch tiles --out out --ext npz --json --buffer %d --%s", buffer, raster)).succeeded(t)
		advice := regexp.MustCompile(`a seam may show in it; try --buffer (\d+)`).FindAllSubmatch(must(os.ReadFile("out/report.jsonl")), -1)
		cells, _ := cellsIn(t, "out/*.npz")
		if isSeamless := cmp.Equal(cells, want); runs == 0 && isSeamless || !isSeamless && advice == nil || runs > 3 {
			t.Fatalf("run %d with --buffer %d is seamless: %t; its advice is %q", runs, buffer, isSeamless, advice)
		}
		if advice == nil {
			return
		}
		for _, found := range advice {
			buffer = max(buffer, must(strconv.Atoi(string(found[1]))))
		}
		t.Log(buffer)
	}
}

func TestBadRastersAreRefused(t *testing.T) {
	writeHills(t, 0)
	tile := readCloud(t, "tiles/0.las")
	xyz := tile.Points.Data.([]float64)
	xyz[0], xyz[1], xyz[5] = 0, 0, 1e300
	check(format.Write(t.Context(), "stray.npz", tile))
	degrees := geom.NewCloud([]float64{8.5, 47.3, 400, 8.51, 47.31, 450, 8.5, 47.31, 420})
	degrees.Georeference = &geom.Georeference{Unit: "degree"}
	check(format.Write(t.Context(), "degrees.npz", degrees))
	const out = " -o out.tif"
	refused(t, "raster tiles --size 1", exitUsage, "-o")
	refused(t, "raster tiles --size 1 -o out.las", exitFailed, ".tif")
	refused(t, "raster tiles --size 1 --stat count --fill"+out, exitUsage, "leave out --fill")
	refused(t, "raster tiles --size 1 --of height"+out, exitUsage, `"height"`, "intensity")
	refused(t, "raster degrees.npz --size 1"+out, exitFailed, "degrees", "reproject")
	refused(t, "filter tiles --where z>100 then raster --size 1"+out, exitFailed, "no point")
	refused(t, "raster stray.npz --size 1e6 --stat mean"+out, exitFailed, "z is beyond", "filter")
	refused(t, "raster tiles --size 1e-9"+out, exitFailed, "use a size of at least 0.0")
	refused(t, "raster stray.npz --size 1"+out, exitFailed, "one stray point", "at 0,0")
	condition := regexp.MustCompile(`--where '(.*)'`).FindStringSubmatch(voxcast(t, "raster stray.npz --size 1"+out).stderr)[1]
	voxcast(t, "filter stray.npz --where", condition, "then", "raster", "--size=1", "--stat=count", "-o", "out.npz", "--json").succeeded(t)
	if cells, extent := cellsIn(t, "out.npz"); extent.Size() != image.Pt(20, 20) || len(cells) < 300 {
		t.Errorf("%s leaves %d cells in %v", condition, len(cells), extent)
	}
}
