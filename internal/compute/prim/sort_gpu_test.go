package prim_test

import (
	"cmp"
	"context"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

var (
	sortedKeys = flag.Int("keys", 50_001, "how many keys the tests of the look-back sort")
	repeats    = flag.Int("repeats", 3, "how often the same keys are sorted")
)

// sortCase is keys of 29 bits that repeat, and what sorting them must give.
type sortCase struct{ keys, sorted, order []uint32 }

func newSortCase() sortCase {
	n, random := *sortedKeys, rand.New(rand.NewPCG(3, 4))
	c := sortCase{keys: make([]uint32, n), order: make([]uint32, n)}
	for i := range n {
		c.keys[i], c.order[i] = random.Uint32N(uint32(n))*2654435761>>3, uint32(i)
	}
	slices.SortFunc(c.order, func(a, b uint32) int { return cmp.Or(cmp.Compare(c.keys[a], c.keys[b]), cmp.Compare(a, b)) })
	c.sorted = slices.Sorted(slices.Values(c.keys))
	return c
}

func (c sortCase) isRightOn(ctx context.Context, t *testing.T, device *engine.Device) (isRight bool) {
	if err := devicetest.GPU(device).Run(ctx, func(j *gpu.Job) error {
		sorted, order := prim.Sort(j, prim.UploadKeys(j, c.keys, nil, 29), 29)
		isRight = slices.Equal(read(j, sorted.Low, len(c.keys)), c.sorted) && slices.Equal(read(j, order, len(c.keys)), c.order)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return isRight
}

// rewritingPasses returns a context in which the sort's passes have each odd text replaced by the next.
func rewritingPasses(t *testing.T, texts ...string) context.Context {
	all := ""
	ctx := devicetest.Rewriting(t, "prim/sort_pass", func(_, text string) string {
		all += text
		return strings.NewReplacer(texts...).Replace(text)
	})
	for pair := range slices.Chunk(texts, 2) {
		if !strings.Contains(all, pair[0]) {
			t.Fatalf("the sort no longer holds %q", pair[0])
		}
	}
	return ctx
}

// A tile that tells nobody its counts looks like one that never runs.
func TestTheSortNeedsNoOtherWorkgroupsProgress(t *testing.T) {
	c := newSortCase()
	devicetest.EachGPU(t, func(t *testing.T, device *engine.Device) {
		for _, speaks := range []string{"tile % 3u == 1u", "false"} {
			silence := []string{"publish(tile + 1u, me.index,", "publish(tile + 1u, select(DIGITS, me.index, " + speaks + "),"}
			if !c.isRightOn(rewritingPasses(t, silence...), t, device) {
				t.Errorf("the sort is wrong where only tiles with %s are heard", speaks)
			}
			if speaks == "false" && c.isRightOn(rewritingPasses(t, append(silence, "count_for(me, rows - 2u, count)", "count_for(me, rows - 2u, count) / 2u")...), t, device) {
				t.Error("the sort is right with a broken fallback, so this test does not reach that")
			}
		}
	})
}

func TestTheSortsFallbackNeedsNoWholeSubgroup(t *testing.T) {
	ctx := rewritingPasses(t, "publish(tile + 1u, me.index,", "publish(tile + 1u, select(DIGITS, me.index, tile % 3u == 1u),",
		"let in_silent_tile = count_for(me, rows - 2u, count);",
		"var in_silent_tile = 0u; for (var turn = 0u; turn < 2u; turn++) { if me.lane % 2u == turn { in_silent_tile = count_for(me, rows - 2u, count); } }")
	if !newSortCase().isRightOn(ctx, t, devicetest.Best(t)) {
		t.Error("the sort is wrong where a subgroup's lanes count apart")
	}
}

// A race shows only on a real GPU, and there with -keys 3000000 -repeats 1000.
func TestRepeatedSortsGiveTheSameBytes(t *testing.T) {
	c := newSortCase()
	devicetest.EachGPU(t, func(t *testing.T, device *engine.Device) {
		for repeat := range *repeats {
			if !c.isRightOn(t.Context(), t, device) {
				t.Fatalf("sort %d is wrong", repeat+1)
			}
		}
	})
}
