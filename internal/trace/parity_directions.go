package trace

import "github.com/voxcast/voxcast/internal/spatial/bvh"

// parityDirections returns Open3D's: (1,1,1), with each component moved by up to 0.001 by a Mersenne Twister seeded
// with 42. Behind a hole in a mesh the sign depends on them.
func parityDirections(samples int) []bvh.Vec {
	const n, m = 624, 397
	state := []uint32{42}
	for i := range uint32(n - 1) {
		state = append(state, 1812433253*(state[i]^state[i]>>30)+i+1)
	}
	directions := make([]bvh.Vec, samples)
	for i := range 3 * samples {
		joined := state[i]&0x80000000 | state[i+1]&0x7fffffff
		y := state[i+m] ^ joined>>1 ^ joined&1*0x9908b0df
		state = append(state, y)
		y ^= y >> 11
		y ^= y << 7 & 0x9d2c5680
		y ^= y << 15 & 0xefc60000
		y ^= y >> 18
		directions[i/3][i%3] = float32(1 + 0.002*float64(y)*0x1p-32 - 0.001)
	}
	return directions
}
