package gpu

import (
	"slices"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestMappedStorageNeedsNoStaging(t *testing.T) {
	d := openAs(t, func(traits *Traits) {
		*traits = traitsOf(&wgpu.Adapter{Type: wgpu.AdapterIntegrated, Backend: "vulkan"})
	})
	if d.traits.Maps == 0 {
		sharedtest.Missing(t, "mappable storage", "the adapter has none")
	}
	d.Limits.BindingBytes = 300_000
	d.shed()
	const words = 200_003
	data := make([]uint32, words)
	for i := range data {
		data[i] = uint32(i) * 2654435761
	}
	for _, c := range []struct {
		first, count int
		staged       bool
	}{{0, words, false}, {64, words - 64, false}, {64, 128_000, false}, {3, 5000, true}, {64, 5001, true}} {
		want := slices.Repeat([]uint32{7}, words)
		copy(want[c.first:], data[:c.count])
		succeed(t, d.Run(t.Context(), func(j *Job) error {
			sevens, b, got := j.Alloc(4*words), j.Alloc(4*words), make([]uint32, words-1)
			fill(j, sevens, words, 7)
			j.fail(j.Flush())
			j.Copy(b, 0, sevens, 4*words) // which is only recorded, and must not be overtaken
			j.WriteBytes(b, 4*c.first, reinterpret[byte](data[:c.count]))
			err := j.Read(Into(got, b).From(1))
			if !slices.Equal(got, want[1:]) {
				t.Errorf("%+v: the words came back changed", c)
			}
			return err
		}))
		if staged := d.upload.slots != [2]slot{} || d.download.slots != [2]slot{}; staged != c.staged {
			t.Errorf("%+v: staged is %v", c, staged)
		}
		d.shed()
	}
}
