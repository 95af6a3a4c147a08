package gltf

import (
	"fmt"
)

// A few bytes of nodes and instances can place a mesh any number of times, so the totals are checked before any is placed.
const (
	maxElements   = 1 << 28 // vertices, and triangles
	maxPlacements = 1 << 24 // nodes, instances and primitives
	maxDepth      = 1 << 14
	maxBlends     = 1 << 30 // morph targets and sets of joints, over all vertices
)

var errDeep = fmt.Errorf("nodes are nested deeper than the limit of %d; flatten the scene", maxDepth)

// census sums what a part of the scene places. Counts are floats so that they cannot wrap round.
type census struct {
	placements, vertices, triangles, points, blends float64
	hasColor, lacksNormals, needsFloat64            bool
	hasAlpha, hasLines                              bool
}

func (c *census) add(part census, times int) {
	c.placements += part.placements * float64(times)
	c.vertices += part.vertices * float64(times)
	c.triangles += part.triangles * float64(times)
	c.points += part.points * float64(times)
	c.blends += part.blends * float64(times)
	c.hasColor = c.hasColor || part.hasColor
	c.hasAlpha, c.hasLines = c.hasAlpha || part.hasAlpha, c.hasLines || part.hasLines
	c.lacksNormals = c.lacksNormals || part.lacksNormals
	c.needsFloat64 = c.needsFloat64 || part.needsFloat64
}

func (c *census) check() error {
	switch {
	case c.placements > maxPlacements:
		return fmt.Errorf("the scene places more nodes, instances and primitives than the limit of %d; export a part of it", maxPlacements)
	case max(c.vertices, c.triangles, c.points) > maxElements:
		return fmt.Errorf("the scene places more vertices or triangles than the limit of %d; export a part of it", maxElements)
	case c.blends > maxBlends:
		return fmt.Errorf("the scene applies morph targets and joints to vertices more often than the limit of %d; export a part of it", maxBlends)
	}
	return nil
}

type mesh struct {
	census
	primitives []*primitive
	// morphs are the default ones, and influences is the most sets of them that a primitive has.
	morphs                    []morph
	influences                int
	hasTargets, hasInfluences bool
}

// node is a checked node. Its census covers its descendants.
type node struct {
	census
	local      transform
	children   []*node
	primitives []*primitive
	morphs     []morph
	joints     []transform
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
	nodes   map[whole]*node
	meshes  map[whole]*mesh
	skins   map[whole][]transform
	parents map[whole]whole
	worlds  map[whole]transform // of joints and their ancestors
	// zeros is the length of the first suspect run that ends one of the meshes' arrays.
	zeros int
}

func newBuilder(s *store) *builder {
	b := &builder{
		store: s, nodes: map[whole]*node{}, meshes: map[whole]*mesh{},
		skins: map[whole][]transform{}, parents: map[whole]whole{}, worlds: map[whole]transform{},
	}
	for parent, spec := range s.Nodes {
		for _, child := range spec.Children {
			b.parents[child] = whole(parent)
		}
	}
	return b
}

// scene returns the root of the default scene, or else of the first. A file without scenes gives all that it holds.
func (b *builder) scene() (*node, error) {
	s := b.store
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
	var roots []whole
	for i := range whole(len(s.Nodes)) {
		if _, err := b.node(i, 1); err != nil { // A cycle has no root through which to find it.
			return nil, err
		}
		if _, isChild := b.parents[i]; !isChild {
			roots = append(roots, i)
		}
	}
	root := &node{}
	return root, b.fill(root, &nodeSpec{Children: roots}, 0)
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
		return nil, errDeep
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
		attribute{"SCALE", &n.scales, vec3}, attribute{"ROTATION", &n.rotations, vec4}, attribute{"TRANSLATION", &n.translations, vec3})
	if n.instances < 0 {
		n.instances = 1
	} else {
		n.needsFloat64 = true
		n.placements += float64(n.instances)
	}
	n.primitives = m.primitives
	n.add(m.census, n.instances)
	if err != nil {
		return err
	}
	return b.deform(n, spec, m)
}

// deform gives a node the morph weights and the skin that its mesh has at rest.
func (b *builder) deform(n *node, spec *nodeSpec, m *mesh) (err error) {
	if n.morphs = m.morphs; len(spec.Weights) > 0 {
		n.morphs = morphsOf(spec.Weights)
	}
	blends := len(n.morphs)
	if blends > 0 {
		err = b.readTargets(m)
	}
	if spec.Skin != nil && err == nil {
		if n.joints, err = b.skin(*spec.Skin); err == nil {
			err = b.readInfluences(m)
		}
		blends += m.influences
	}
	n.add(census{blends: float64(blends) * (m.vertices + m.triangles), needsFloat64: blends > 0}, n.instances)
	return err
}

func (b *builder) mesh(index whole) (*mesh, error) {
	spec, err := lookUp(b.Meshes, index, "mesh")
	if err != nil || b.meshes[index] != nil {
		return b.meshes[index], err
	}
	m := &mesh{morphs: morphsOf(spec.Weights)}
	for _, part := range spec.Primitives {
		p, err := b.primitive(part)
		if err != nil {
			return nil, fmt.Errorf("mesh %d: %w", index, err)
		}
		if p != nil {
			m.primitives = append(m.primitives, p)
			m.add(p.census(), 1)
			if b.zeros == 0 {
				b.zeros = p.zeroTail()
			}
		}
	}
	b.meshes[index] = m
	return m, nil
}
