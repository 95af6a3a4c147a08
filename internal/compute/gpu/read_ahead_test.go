package gpu

import (
	"slices"
	"testing"
)

func TestWhatWasReadAheadNeedsNoSubmissionAndIsNeverStale(t *testing.T) {
	d := openAs(t, func(traits *Traits) { traits.Maps = 0 })
	d.Limits.BindingBytes = 300_000
	data := make([]uint32, tripBytes/4)
	for i := range data {
		data[i] = uint32(i) * 2654435761
	}
	for name, c := range map[string]struct {
		words, submissions int
		changed            bool
	}{"small": {100_001, 0, false}, "changed": {100_001, 1, true}, "large": {len(data), 1, false}} {
		submissions := 0
		ctx := WithMishaps(t.Context(), func(_ *Device, step Step) Mishap {
			if step == Submitting {
				submissions++
			}
			return NoMishap
		})
		succeed(t, d.Run(ctx, func(j *Job) error {
			want := slices.Clone(data[:c.words])
			a, b := Upload(j, want), Upload(j, data[5:9])
			j.ReadAhead(b, a)
			_, err := j.ReadWords(j.Zeros(4), 0, 1)
			if succeed(t, err); c.changed {
				j.Copy(a, 12, b, 16)
				copy(want[3:], data[5:9])
			}
			submissions = 0
			gotA, gotB := make([]uint32, 90_000), make([]uint32, 3)
			err = j.Read(Into(gotA, a).From(3), Into(gotB, b))
			if !slices.Equal(gotA, want[3:90_003]) || !slices.Equal(gotB, data[5:8]) || submissions != c.submissions {
				t.Errorf("%s: the words came back changed, or took %d submissions", name, submissions)
			}
			return err
		}))
	}
}
