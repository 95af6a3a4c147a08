//go:build !amd64

package bvh

func (t *Tree) descendFast(walks []*walk) { t.descend(walks) }

func (r *ray) siftFast(pack []Triangle) (candidates uint32) { return r.sift(pack) }
