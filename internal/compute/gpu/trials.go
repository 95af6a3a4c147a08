package gpu

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

var (
	probeKernel     = Declare("gpu/probe", Writes("state"))
	subgroupsKernel = Declare("gpu/check_subgroups", Reads("operands"), Writes("answers"))
	float64Kernel   = Declare("gpu/check_float64", Reads("operands"), Writes("answers"))
	pinnedKernel    = Declare("gpu/check_pinned", Reads("operands"), Writes("answers"))
)

// trialsVersion is raised when a trial changes in Go, so that remembered verdicts lapse. Its shaders see to that themselves.
const trialsVersion = 1

// A trial is a short job whose answers are known.
type trial struct {
	name   string
	passes func(*Job) bool
	// A trial of optional features has the flag that tells shaders of them. A device that fails it does without them.
	features []wgpu.Feature
	flag     string
	// A device that fails any other is unusable, and fault says what its driver does.
	fault string
}

var trials = []trial{
	{name: "loops", passes: runsLongLoops, fault: "ends long loops early"},
	{name: "pinned", passes: keepsPinnedValues, fault: "does not round float32 arithmetic as it is written"},
	{name: "emulated f64", passes: computesFloat64, fault: "miscomputes the integer arithmetic that stands in for float64"},
	{name: "subgroups", passes: sharesAmongLanes, features: []wgpu.Feature{wgpu.FeatureSubgroups, wgpu.FeatureSubgroupBarrier}, flag: "SUBGROUPS"},
	// Shaders reach the bits of an f64 through u64.
	{name: "f64", passes: computesFloat64, features: []wgpu.Feature{wgpu.FeatureFloat64, wgpu.FeatureInt64}, flag: "NATIVE_F64"},
}

// runsLongLoops exposes Mesa 22's software driver, which ends a loop after about 65,535 iterations without a word.
func runsLongLoops(j *Job) bool {
	const iterations = 70_000
	want := uint32(1)
	for i := range uint32(iterations) {
		want = (want*1664525 + i) ^ (want >> 15)
	}
	state := j.Alloc(4)
	j.Launch(probeKernel, 1, uint32(iterations), Arrays{"state": state})
	got, _ := j.ReadWords(state, 0, 1) // the job keeps the error
	return got[0] == want
}

// answersOf runs one workgroup, whose threads give so many answers each.
func answersOf[T Word](j *Job, kernel Kernel, param uint32, operands []T, each int) []T {
	got := make([]T, each*Threads)
	answers := j.Zeros(len(reinterpret[byte](got)))
	j.Launch(kernel, 1, param, Arrays{"operands": Upload(j, operands), "answers": answers})
	j.fail(Download(j, got, answers))
	return got
}

func trialRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// keepsPinnedValues takes differences of map coordinates. The conversions keep Go from fusing too.
func keepsPinnedValues(j *Job) bool {
	var operands, want []float32
	for random := trialRandom(); len(want) < 4*Threads; {
		x, y, z := 4.5e6+100*random.Float32(), 4.5e6+100*random.Float32(), 0.1+random.Float32()
		w := float32(x * z)
		operands = append(operands, x, y, z, w)
		want = append(want, (x-y)-z, (x-y)*z, 0, float32(y*z)-w)
	}
	return slices.Equal(answersOf(j, pinnedKernel, Threads, operands, 4), want)
}

func computesFloat64(j *Job) bool {
	var operands, want []float64
	random := trialRandom()
	number := func(exponent int) float64 {
		return math.Copysign(math.Ldexp(1+random.Float64(), exponent), random.Float64()-0.5)
	}
	for i := range Threads {
		exponent := random.IntN(200) - 100
		a, b := number(exponent), number(exponent-i%64)
		if i%16 == 0 {
			a, b = number(-1030), number(-1040) // subnormal
		}
		product := float64(a * b)
		next := math.Nextafter(product, math.Inf(1))
		operands = append(operands, a, b, next)
		want = append(want, a-b, product-next, a/b, math.Sqrt(math.Abs(a)))
	}
	return slices.Equal(answersOf(j, float64Kernel, Threads, operands, 4), want)
}

// sharesAmongLanes sums a workgroup's values, and ranks two digits of each among those of 16 neighbouring threads.
func sharesAmongLanes(j *Job) bool {
	const team, digitMask = 16, 3
	values, random := make([]uint32, Threads), trialRandom()
	var want [Threads][4]uint32
	sum := uint32(0)
	for i := range values {
		values[i], want[i][0] = random.Uint32(), sum
		sum += values[i]
	}
	for first := 0; first < Threads; first += team {
		var counts [digitMask + 1]uint32
		for round := range 2 {
			for i := first; i < first+team; i++ {
				digit := values[i] >> (8 * round) & digitMask
				want[i][1], want[i][2+round] = sum, counts[digit]
				counts[digit]++
			}
		}
	}
	return slices.Equal(answersOf(j, subgroupsKernel, digitMask, values, 4), reinterpret[uint32](want[:]))
}
