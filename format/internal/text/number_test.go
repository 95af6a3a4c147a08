package text

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/record"
)

func TestFloatsAreThoseOfStrconv(t *testing.T) {
	words := []string{"", "-", ".", "-.", "1.", ".5", "-0", "-0.0", "1.2.3", "--1", "1-", "9007199254740993", "0.000000000000001"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		words = append(words, strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(14)-4), 'f', random.IntN(18), 64))
	}
	for _, word := range words {
		var stored [8]byte
		err := Parse(stored[:], record.Float64, []byte(word))
		want, wantErr := strconv.ParseFloat(word, 64)
		if got := binary.LittleEndian.Uint64(stored[:]); (err == nil) != (wantErr == nil) || got != math.Float64bits(want) {
			t.Fatalf("%q gave %v (%v); want %v (%v)", word, math.Float64frombits(got), err, want, wantErr)
		}
	}
}
