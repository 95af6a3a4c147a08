package gltf

import "slices"

// placement is a primitive as one node or instance shows it.
type placement struct {
	*primitive
	world  transform
	morphs []morph
	joints []transform
}

// walk visits every placed primitive, depth first: a node's own, instance by instance, and then its children's.
type walk struct {
	pending []visit
	current visit
	step    int // among the current node's instances times its primitives
}

type visit struct {
	*node
	world transform
}

func newWalk(root *node) *walk { return &walk{current: visit{root, identity}} }

// next returns nil after the last.
func (w *walk) next() *placement {
	for w.step == w.current.instances*len(w.current.primitives) {
		for _, child := range slices.Backward(w.current.children) {
			w.pending = append(w.pending, visit{child, w.current.world.after(child.local)})
		}
		last := len(w.pending) - 1
		if last < 0 {
			return nil
		}
		w.current, w.pending, w.step = w.pending[last], w.pending[:last], 0
	}
	instance, part := w.step/len(w.current.primitives), w.step%len(w.current.primitives)
	w.step++
	return &placement{w.current.primitives[part], w.current.world.after(w.current.instance(instance)), w.current.morphs, w.current.joints}
}
