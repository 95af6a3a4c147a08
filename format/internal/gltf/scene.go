package gltf

import (
	"fmt"
	"slices"
)

// A few bytes of nodes and instances can place a mesh any number of times, so the totals are checked before any is placed.
const (
	maxElements   = 1 << 28 // vertices, and triangles
	maxPlacements = 1 << 24 // nodes, instances and primitives
	maxDepth      = 1 << 14
)

// census sums what a part of the scene places. Counts are floats so that they cannot wrap round.
type census struct {
	placements, vertices, triangles      float64
	hasColor, lacksNormals, needsFloat64 bool
}

func (c *census) add(part census, times int) {
	c.placements += part.placements * float64(times)
	c.vertices += part.vertices * float64(times)
	c.triangles += part.triangles * float64(times)
	c.hasColor = c.hasColor || part.hasColor
	c.lacksNormals = c.lacksNormals || part.lacksNormals
	c.needsFloat64 = c.needsFloat64 || part.needsFloat64
}

func (c *census) check() error {
	switch {
	case c.placements > maxPlacements:
		return fmt.Errorf("the scene places more nodes, instances and primitives than the limit of %d; export a part of it", maxPlacements)
	case max(c.vertices, c.triangles) > maxElements:
		return fmt.Errorf("the scene places more vertices or triangles than the limit of %d; export a part of it", maxElements)
	}
	return nil
}

type mesh struct {
	census
	primitives []*primitive
}

// node is a checked node. Its census covers its descendants.
type node struct {
	census
	local      transform
	children   []*node
	primitives []*primitive
	// instances is how often the primitives are placed, and the accessors, if any, say where.
	instances                       int
	scales, rotations, translations *accessor
	complete                        bool
}

func (n *node) instance(i int) transform {
	p := restPose
	if n.scales != nil {
		p.scale = n.scales.vector(i)
	}
	for k := 0; n.rotations != nil && k < len(p.rotation); k++ {
		p.rotation[k] = n.rotations.at(i, k)
	}
	if n.translations != nil {
		p.translation = n.translations.vector(i)
	}
	return p.transform()
}

// builder resolves each node and mesh once, however often it is placed.
type builder struct {
	*store
	nodes  map[whole]*node
	meshes map[whole]*mesh
}

// buildScene returns the root of the default scene, or else of the first. A file without scenes gives all that it holds.
func buildScene(s *store) (*node, error) {
	b := &builder{store: s, nodes: map[whole]*node{}, meshes: map[whole]*mesh{}}
	if len(s.Scenes) > 0 {
		scene, err := lookUp(s.Scenes, s.Scene, "scene")
		if err != nil {
			return nil, err
		}
		root := &node{}
		return root, b.fill(root, &nodeSpec{Children: scene.Nodes}, 0)
	}
	if len(s.Nodes) == 0 {
		for i := range whole(len(s.Meshes)) {
			s.Nodes = append(s.Nodes, nodeSpec{Mesh: &i})
		}
	}
	isChild := map[whole]bool{}
	var all []whole
	for i, spec := range s.Nodes {
		if _, err := b.node(whole(i), 1); err != nil { // A cycle has no root through which to find it.
			return nil, err
		}
		for _, child := range spec.Children {
			isChild[child] = true
		}
		all = append(all, whole(i))
	}
	root := &node{}
	return root, b.fill(root, &nodeSpec{Children: slices.DeleteFunc(all, func(i whole) bool { return isChild[i] })}, 0)
}

func (b *builder) node(index whole, depth int) (*node, error) {
	spec, err := lookUp(b.Nodes, index, "node")
	switch n := b.nodes[index]; {
	case err != nil:
		return nil, err
	case n != nil && !n.complete:
		return nil, fmt.Errorf("node %d is its own ancestor; export the file again", index)
	case n != nil:
		return n, nil
	case depth > maxDepth:
		return nil, fmt.Errorf("nodes are nested deeper than the limit of %d; flatten the scene", maxDepth)
	}
	n := &node{}
	b.nodes[index] = n
	return n, b.fill(n, spec, depth)
}

func (b *builder) fill(n *node, spec *nodeSpec, depth int) (err error) {
	if n.local, err = spec.transform(); err != nil {
		return err
	}
	n.placements, n.needsFloat64 = 1, n.local != identity
	if spec.Mesh != nil {
		if err := b.placeMesh(n, spec); err != nil {
			return err
		}
	}
	for _, index := range spec.Children {
		child, err := b.node(index, depth+1)
		if err != nil {
			return err
		}
		n.children = append(n.children, child)
		n.add(child.census, 1)
	}
	n.needsFloat64 = n.needsFloat64 && n.vertices > 0 // Where a camera or a light stands is no matter.
	n.complete = true
	return n.check()
}

func (b *builder) placeMesh(n *node, spec *nodeSpec) error {
	m, err := b.mesh(*spec.Mesh)
	if err != nil {
		return err
	}
	n.instances, err = b.attributes(spec.Extensions.Instancing.Attributes,
		attribute{"SCALE", &n.scales, vec3}, attribute{"ROTATION", &n.rotations, []string{"VEC4"}}, attribute{"TRANSLATION", &n.translations, vec3})
	if n.instances < 0 {
		n.instances = 1
	} else {
		n.needsFloat64 = true
		n.placements += float64(n.instances)
	}
	n.primitives = m.primitives
	n.add(m.census, n.instances)
	return err
}

func (b *builder) mesh(index whole) (*mesh, error) {
	spec, err := lookUp(b.Meshes, index, "mesh")
	if err != nil || b.meshes[index] != nil {
		return b.meshes[index], err
	}
	m := &mesh{}
	for _, part := range spec.Primitives {
		p, err := b.primitive(part)
		if err != nil {
			return nil, fmt.Errorf("mesh %d: %w", index, err)
		}
		if p != nil {
			m.primitives = append(m.primitives, p)
			m.add(p.census(), 1)
		}
	}
	b.meshes[index] = m
	return m, nil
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
func (w *walk) next() (*primitive, transform) {
	for w.step == w.current.instances*len(w.current.primitives) {
		for _, child := range slices.Backward(w.current.children) {
			w.pending = append(w.pending, visit{child, w.current.world.after(child.local)})
		}
		last := len(w.pending) - 1
		if last < 0 {
			return nil, identity
		}
		w.current, w.pending, w.step = w.pending[last], w.pending[:last], 0
	}
	instance, part := w.step/len(w.current.primitives), w.step%len(w.current.primitives)
	w.step++
	return w.current.primitives[part], w.current.world.after(w.current.instance(instance))
}
