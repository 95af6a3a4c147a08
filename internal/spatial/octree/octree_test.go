package octree

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

// A test's record is x, y, z and the point's index.
const testStride = 16

var mapFormat = Format{Stride: testStride, Scale: geom.Vec3{0.01, 0.01, 0.001}, Offset: geom.Vec3{5e5, 54e5, 0}}

type sampleCloud struct {
	Format
	records []byte
}

func cloudOf(format Format, count int, point func(r *rand.Rand, i int) [3]int32) sampleCloud {
	c, r := sampleCloud{Format: format}, rand.New(rand.NewPCG(1, 2))
	for i := range count {
		for _, value := range point(r, i) {
			c.records = binary.LittleEndian.AppendUint32(c.records, uint32(value))
		}
		c.records = binary.LittleEndian.AppendUint32(c.records, uint32(i))
	}
	return c
}

func (f Format) point(record []byte) (p geom.Vec3) {
	for axis := range p {
		p[axis] = float64(float64(int32(binary.LittleEndian.Uint32(record[4*axis:])))*f.Scale[axis]) + f.Offset[axis]
	}
	return p
}

func (c sampleCloud) bounds() geom.Box {
	box := geom.EmptyBox()
	for record := range slices.Chunk(c.records, testStride) {
		box = box.Union(geom.Box{Min: c.point(record), Max: c.point(record)})
	}
	return box
}

type node struct {
	Key
	records string
}

// build holds so many bytes in memory, and reports whether that took a file.
func (c sampleCloud) build(t *testing.T, mostLeaf int, resident int64) (root Root, nodes []node, hasSpilled bool) {
	t.Helper()
	b := NewBuilder(c.Format)
	defer b.Close()
	b.mostLeaf, b.store.blockBytes, b.store.mayHold = mostLeaf, 100_003, func(bytes int64) bool { return bytes <= resident }
	for piece := range slices.Chunk(c.records, 7001*testStride) {
		if err := b.Add(piece); err != nil {
			t.Fatal(err)
		}
	}
	root, err := b.Build(t.Context(), c.bounds(), func(key Key, records []byte) error {
		nodes = append(nodes, node{key, string(records)})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return root, nodes, b.store.file != nil
}

func hills(r *rand.Rand, _ int) [3]int32 {
	x, y := r.Int32N(100_000), r.Int32N(70_000)
	return [3]int32{x, y, int32(20_000 * math.Sin(float64(x)/5000) * math.Cos(float64(y)/7000))}
}

func volume(r *rand.Rand, _ int) [3]int32 {
	return [3]int32{r.Int32N(6000), r.Int32N(6000), r.Int32N(60_000)}
}

// cellOf returns the cube of a size that holds a point.
func (r Root) cellOf(p geom.Vec3, size float64) (cell [3]int32) {
	for axis := range p {
		corner := r.Center[axis] - r.HalfSize
		if cell[axis] = int32(math.Floor((p[axis] - corner) / size)); corner+float64(cell[axis])*size > p[axis] {
			cell[axis]--
		}
	}
	return cell
}

func TestNodesHoldEachPointOnceAndLevelsOnePointOfEachCell(t *testing.T) {
	const count, mostLeaf = 40_000, 1000
	plain := Format{Stride: testStride, Scale: geom.Vec3{1, 1, 1}}
	for name, c := range map[string]sampleCloud{
		"empty":     cloudOf(mapFormat, 0, hills),
		"one point": cloudOf(mapFormat, 1, hills),
		"hills":     cloudOf(mapFormat, count, hills),
		"volume":    cloudOf(mapFormat, count, volume),
		"flat":      cloudOf(plain, count, func(_ *rand.Rand, i int) [3]int32 { return [3]int32{int32(i % 257), int32(i / 257), 0} }),
		"copies":    cloudOf(mapFormat, count, func(*rand.Rand, int) [3]int32 { return [3]int32{1, 2, 3} }),
		"mirrored":  cloudOf(Format{Stride: testStride, Scale: geom.Vec3{-0.3, 0.3, -1e-7}}, count, hills),
		"far away":  cloudOf(Format{Stride: testStride, Scale: geom.Vec3{1e-3, 1e-3, 1e-3}, Offset: geom.Vec3{1e15, 0, 0}}, count, hills),
		"strays and copies": cloudOf(mapFormat, count, func(r *rand.Rand, i int) [3]int32 {
			switch {
			case i == 77:
				return [3]int32{math.MinInt32, math.MinInt32, math.MinInt32}
			case i == 99:
				return [3]int32{math.MaxInt32, math.MaxInt32, math.MaxInt32}
			case i%10 == 0:
				return [3]int32{}
			}
			return hills(r, i)
		}),
	} {
		t.Run(name, func(t *testing.T) {
			root, nodes, _ := c.build(t, mostLeaf, math.MaxInt64)
			isSplit, seen, total := map[Key]bool{}, make([]bool, len(c.records)/testStride), 0
			for i, n := range nodes {
				if n.Level > 0 {
					parent := n.Above(n.Level - 1)
					if isSplit[parent] = true; !slices.ContainsFunc(nodes[i:], func(n node) bool { return n.Key == parent }) {
						t.Fatalf("%v is not followed by its parent", n.Key)
					}
				}
				for record := range slices.Chunk([]byte(n.records), testStride) {
					index := int(binary.LittleEndian.Uint32(record[12:]))
					if seen[index] || !slices.Equal(record, c.records[index*testStride:][:testStride]) {
						t.Fatalf("point %d is changed or doubled", index)
					}
					if cell := root.cellOf(c.point(record), math.Ldexp(2*root.HalfSize, -int(n.Level))); cell != n.Cell {
						t.Fatalf("point %d lies in %v, and is in the node %v", index, cell, n.Key)
					}
					seen[index], total = true, total+1
				}
			}
			if total != len(seen) || nodes[len(nodes)-1].Key != (Key{}) {
				t.Fatalf("%d of %d points, and the last node is %v", total, len(seen), nodes[len(nodes)-1].Key)
			}
			for level := range int32(deepestLevel) {
				c.checkLevel(t, root, nodes, isSplit, level)
			}
		})
	}
}

// checkLevel counts the points down to a level in each cell of its nodes that were split.
func (c sampleCloud) checkLevel(t *testing.T, root Root, nodes []node, isSplit map[Key]bool, level int32) {
	t.Helper()
	if !slices.ContainsFunc(nodes, func(n node) bool { return n.Level > level }) {
		return
	}
	counts, edge, spacing := map[[3]int32]int{}, math.Ldexp(2*root.HalfSize, -int(level)), math.Ldexp(root.Spacing, -int(level))
	for _, n := range nodes {
		for record := range slices.Chunk([]byte(n.records), testStride) {
			if p := c.point(record); isSplit[Key{level, root.cellOf(p, edge)}] {
				counts[root.cellOf(p, spacing)] += int(min(1, max(0, level+1-n.Level)))
			}
		}
	}
	all := slices.Collect(maps.Values(counts))
	if least, most := slices.Min(all), slices.Max(all); least != 1 || most != 1 {
		t.Errorf("down to level %d, a cell has from %d to %d points", level, least, most)
	}
}

func TestNodesAreOfAUsefulSize(t *testing.T) {
	for name, point := range map[string]func(*rand.Rand, int) [3]int32{"hills": hills, "volume": volume} {
		_, nodes, _ := cloudOf(mapFormat, 600_000, point).build(t, leafPoints, math.MaxInt64)
		for _, n := range nodes {
			if count := len(n.records) / testStride; count < 4000 || count > leafPoints {
				t.Errorf("%s: %v has %d points", name, n.Key, count)
			}
		}
	}
}

func TestTheEdgeOfACloudIsNoDensePatchInACoarseLevel(t *testing.T) {
	// The root's edge is 1024, so its upper half in x takes in a strip of 25,000 points.
	c := cloudOf(mapFormat, 450_000, func(r *rand.Rand, _ int) [3]int32 { return [3]int32{r.Int32N(54_000), r.Int32N(50_000), 0} })
	root, nodes, _ := c.build(t, leafPoints, math.MaxInt64)
	for _, n := range nodes {
		cells := map[[3]int32]bool{}
		for record := range slices.Chunk([]byte(n.records), testStride) {
			cells[root.cellOf(c.point(record), math.Ldexp(root.Spacing, -int(n.Level)))] = true
		}
		if count := len(n.records) / testStride; count > mostPerCell*len(cells) && count >= leafPoints/leastCrowd {
			t.Errorf("%v has %d points in %d cells", n.Key, count, len(cells))
		}
	}
}

func TestTheTreeDependsOnNeitherMemoryNorCores(t *testing.T) {
	c := cloudOf(mapFormat, 3*batchBytes/testStride, hills)
	wantRoot, want, _ := c.build(t, 700, math.MaxInt64)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for cores, resident := range map[int]int64{1: 0, 5: batchBytes} {
		runtime.GOMAXPROCS(cores)
		if root, got, hasSpilled := c.build(t, 700, resident); !hasSpilled || root != wantRoot || !slices.Equal(got, want) {
			t.Errorf("the tree differs with %d bytes on %d cores; spilled: %v", resident, cores, hasSpilled)
		}
	}
}

func TestBuildEndsAtAFailure(t *testing.T) {
	c, full := cloudOf(mapFormat, 5000, hills), errors.New("the disk is full")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, failure := range []struct {
		ctx    context.Context
		bounds geom.Box
		want   string
	}{
		{t.Context(), c.bounds(), full.Error()},
		{ended, c.bounds(), "canceled"},
		{t.Context(), geom.Box{Max: geom.Vec3{1e308}}, "remove stray points"},
	} {
		b := NewBuilder(c.Format)
		b.mostLeaf = 100
		err := b.Add(c.records)
		if err == nil {
			_, err = b.Build(failure.ctx, failure.bounds, func(Key, []byte) error { return full })
		}
		if b.Close(); err == nil || !strings.Contains(err.Error(), failure.want) {
			t.Errorf("got %v, want %q", err, failure.want)
		}
	}
}
