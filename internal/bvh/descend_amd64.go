package bvh

import "golang.org/x/sys/cpu"

func (r *ray) descendFast(t *Tree, pending []stop, held int, near, far float32) (link, candidates uint32, stillHeld int) {
	if cpu.X86.HasAVX2 {
		return descendAVX2(r, t, pending, held, near, far)
	}
	return r.descend(t, pending, held, near, far)
}

//go:noescape
func descendAVX2(r *ray, t *Tree, pending []stop, held int, near, far float32) (link, candidates uint32, stillHeld int)
