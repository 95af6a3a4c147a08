package parallel

import (
	"slices"
	"testing"
)

func TestStreamsWriteJustTheirValuesAtAnyAlignment(t *testing.T) {
	bytes, words := make([]byte, 2000), make([]uint32, 2000)
	for i := range bytes {
		bytes[i], words[i] = byte(1+i%251), ^uint32(i)
	}
	for _, n := range []int{0, 1, 127, 128, 1023, 1024, 1100, 1997} {
		for start := range 70 {
			gotBytes, wantBytes := make([]byte, 2100), make([]byte, 2100)
			gotWords, wantWords := make([]int64, 2100), make([]int64, 2100)
			for i := range n {
				wantBytes[start+i], wantWords[start+i] = bytes[3+i], int64(words[3+i])
			}
			copied := Stream(gotBytes[start:][:n], bytes[3:])
			StreamWidened(gotWords[start:], words[3:][:n])
			if copied != n || !slices.Equal(gotBytes, wantBytes) || !slices.Equal(gotWords, wantWords) {
				t.Fatalf("%d values at %d came out changed", n, start)
			}
		}
	}
}
