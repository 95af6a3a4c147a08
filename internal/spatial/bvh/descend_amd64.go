package bvh

import "golang.org/x/sys/cpu"

func (t *Tree) descendFast(walks []*walk) {
	if cpu.X86.HasAVX2 {
		descendAVX2(t, walks)
	} else {
		t.descend(walks)
	}
}

func (r *ray) siftFast(pack []Triangle) (candidates uint32) {
	if cpu.X86.HasAVX2 {
		return siftAVX2(r, pack)
	}
	return r.sift(pack)
}

//go:noescape
func descendAVX2(t *Tree, walks []*walk)

//go:noescape
func siftAVX2(r *ray, pack []Triangle) (candidates uint32)
