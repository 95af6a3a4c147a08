package gpu

import (
	"slices"
	"testing"
)

func TestEachSubmissionFindsItsParametersWhateverCameBefore(t *testing.T) {
	d := openAs(t, asItIs)
	many := slices.Repeat([]uint32{1, 2, 3}, 30) // they pass keptBytes
	for _, words := range [][]uint32{{1, 2, 3}, {1, 2, 3}, {1, 5, 3}, {1}, {1, 2, 3}, many, many, {1, 2, 3}} {
		succeed(t, d.Run(t.Context(), func(j *Job) error {
			all, one := j.Alloc(4*len(words)), j.Alloc(16)
			for i, word := range words {
				fill(j, one, 4, word)
				j.Copy(all, 4*i, one, 4)
				j.Start()
			}
			got, err := j.ReadWords(all, 0, len(words))
			if !slices.Equal(got, words) {
				t.Errorf("got %v, want %v", got, words)
			}
			return err
		}))
	}
}
