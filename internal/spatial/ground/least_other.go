//go:build !amd64

package ground

func leastOfFast(_, _, _, _ []spot) int { return 0 }
