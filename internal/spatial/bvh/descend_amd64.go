package bvh

import "golang.org/x/sys/cpu"

func (t *Tree) descendFast(walks []*walk) {
	if cpu.X86.HasAVX2 {
		descendAVX2(t, walks)
	} else {
		t.descend(walks)
	}
}

func (r *ray) cullFast(pack []Triangle) (candidates uint32) {
	if cpu.X86.HasAVX2 {
		return cullAVX2(r, pack)
	}
	return r.cull(pack)
}

func (b *beam) siftFast(walks *[PacketSize]walk, pack []Triangle) (rays uint64) {
	if cpu.X86.HasAVX2 {
		return siftAVX2(b, pack)
	}
	return b.sift(walks, pack)
}

//go:noescape
func siftAVX2(b *beam, pack []Triangle) (rays uint64)

//go:noescape
func descendAVX2(t *Tree, walks []*walk)

//go:noescape
func cullAVX2(r *ray, pack []Triangle) (candidates uint32)
