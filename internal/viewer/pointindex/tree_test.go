package pointindex

import (
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestSomeOfAPileAtOnePlaceIsEnough(t *testing.T) {
	const piled, enough = 150_000, 10_000
	xyz := append([]float64{-9, -9, -9, 9, 9, 9}, make([]float64, 3*piled)...)
	options := asLarge(t)
	tree := finished(t, opened(t, options, written(t, "pile.las", geom.NewCloud(xyz)))).Tree
	var pile Node
	eachNode(t, tree, Key{}, func(n Node) {
		if n.Count > pile.Count {
			pile = n
		}
	})
	some, all := must(tree.Some(t.Context(), enough, pile.Key)).Len(), must(tree.Points(t.Context(), pile.Key)).Len()
	if all < piled-100 || some < enough || some >= enough+options.sizes.mostBlock {
		t.Errorf("of a pile of %d, its node has %d, and some are %d", piled, all, some)
	}
}
