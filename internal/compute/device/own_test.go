package device

import (
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestAnOwnedSliceDoesNotKeepTheWhole(t *testing.T) {
	whole := OnHost(&Device{}, geom.NewCloud([]float32{1, 2, 3, 4, 5, 6})).Own()
	part, err := whole.Slice(t.Context(), 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	owned := part.Own()
	part.Close()
	whole.Close()
	if got := owned.Single().Host; whole.Columns[0].owners.Load() >= 0 || !slices.Equal(got, []float32{4, 5, 6}) {
		t.Errorf("got %v, and the whole has %d owners", got, whole.Columns[0].owners.Load()+1)
	}
}
