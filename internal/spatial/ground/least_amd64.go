package ground

import "golang.org/x/sys/cpu"

// leastOfFast is leastOf for the first spots, whose number it returns.
func leastOfFast(to, a, b, c []spot) int {
	const lanes = 8
	n := len(to) / lanes * lanes
	if n == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	leastOfAVX2(&to[0], &a[0], &b[0], &c[0], n)
	return n
}

//go:noescape
func leastOfAVX2(to, a, b, c *spot, n int)
