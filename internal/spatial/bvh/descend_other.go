//go:build !amd64

package bvh

func (t *Tree) descendFast(walks []*walk) { t.descend(walks) }

func (r *ray) cullFast(pack []Triangle) (candidates uint32) { return r.cull(pack) }

func (b *beam) siftFast(walks *[PacketSize]walk, pack []Triangle) (rays uint64) {
	return b.sift(walks, pack)
}
