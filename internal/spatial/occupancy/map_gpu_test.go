package occupancy

import (
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func TestBeamsMarkAVolumeWhoseMarksTakeSeveralBindings(t *testing.T) {
	volume := Volume{Size: 1, Shape: [3]int{80, 64, 64}}
	if 4*volume.words() <= devicetest.SegmentBytes {
		t.Fatal("the marks fit one binding")
	}
	onGPU, err := newGPUStore(t.Context(), devicetest.GPU(devicetest.Segmented(t)), volume, false)
	if err != nil {
		t.Fatal(err)
	}
	defer onGPU.close()
	marksOf := func(s store) packed {
		if err := s.walk(t.Context(), []Beam{volume.Beam(geom.Vec3{0.5, 1.2, 2.7}, geom.Vec3{79.5, 60.1, 50.4}, Occupied)}, false); err != nil {
			t.Fatal(err)
		}
		marks, err := s.readMarks(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return marks
	}
	if got := marksOf(onGPU); !slices.Equal(got, marksOf(newCPUStore(volume, false))) || got.at((79*64+60)*64+50) != Occupied {
		t.Error("the marks differ from the host's, or the beam's end has none")
	}
}
