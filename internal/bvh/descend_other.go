//go:build !amd64

package bvh

func (r *ray) descendFast(t *Tree, pending []stop, held int, near, far float32) (link, candidates uint32, stillHeld int) {
	return r.descend(t, pending, held, near, far)
}
