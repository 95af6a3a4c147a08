package gltf

import (
	"fmt"
)

// influence is four of the joints that move each vertex, and their weights.
type influence struct{ joints, weights *accessor }

// readInfluences is called only for a mesh that some node gives a skin.
func (s *store) readInfluences(m *mesh) error {
	if m.hasInfluences {
		return nil
	}
	m.hasInfluences = true
	for _, p := range m.primitives {
		for set := 0; ; set++ {
			var next influence
			count, err := s.attributes(p.spec.Attributes,
				attribute{fmt.Sprint("JOINTS_", set), &next.joints, vec4}, attribute{fmt.Sprint("WEIGHTS_", set), &next.weights, vec4})
			if err != nil {
				return err
			}
			if next.joints == nil || next.weights == nil {
				break
			}
			if count != p.positions.count {
				return fmt.Errorf("JOINTS_%d has %d elements, but its primitive has %d vertices; export the file again", set, count, p.positions.count)
			}
			p.influences = append(p.influences, next)
			m.influences = max(m.influences, len(p.influences))
		}
	}
	return nil
}

// skin returns, for each of a skin's joints, the map from the mesh to the world.
func (b *builder) skin(index whole) ([]transform, error) {
	spec, err := lookUp(b.Skins, index, "skin")
	if err != nil || b.skins[index] != nil {
		return b.skins[index], err
	}
	var inverses *accessor
	if spec.InverseBindMatrices != nil {
		if inverses, err = b.accessor(*spec.InverseBindMatrices, "MAT4"); err != nil {
			return nil, err
		}
		if inverses.count < len(spec.Joints) {
			return nil, fmt.Errorf("skin %d has %d joints, but %d inverse bind matrices; export the file again", index, len(spec.Joints), inverses.count)
		}
	}
	joints := make([]transform, len(spec.Joints))
	for i, node := range spec.Joints {
		if joints[i], err = b.world(node, 0); err != nil {
			return nil, err
		}
		if inverses != nil {
			var columns [16]float64
			for k := range columns {
				columns[k] = inverses.at(i, k)
			}
			joints[i] = joints[i].after(fromColumns(columns))
		}
	}
	b.skins[index] = joints
	return joints, nil
}

// world returns where a node's ancestors put it.
func (b *builder) world(index whole, depth int) (transform, error) {
	spec, err := lookUp(b.Nodes, index, "node")
	if known, ok := b.worlds[index]; ok || err != nil {
		return known, err
	}
	if depth > maxDepth {
		return identity, errDeep
	}
	world, err := spec.transform()
	if parent, ok := b.parents[index]; ok && err == nil {
		var outer transform
		outer, err = b.world(parent, depth+1)
		world = outer.after(world)
	}
	b.worlds[index] = world
	return world, err
}

func (p *placement) isSkinned() bool { return len(p.joints) > 0 && len(p.influences) > 0 }

// at returns the map that takes a vertex to the world. A skin's joints replace the node's own transform.
func (p *placement) at(vertex int) (transform, error) {
	if !p.isSkinned() {
		return p.world, nil
	}
	var blend transform
	total := 0.0
	for _, set := range p.influences {
		for k := range set.weights.width {
			weight, joint := set.weights.at(vertex, k), set.joints.at(vertex, k)
			if weight == 0 {
				continue
			}
			if !(joint >= 0 && joint < float64(len(p.joints))) {
				return identity, fmt.Errorf("a vertex follows joint %g, but its skin has %d, counted from 0; export the file again", joint, len(p.joints))
			}
			blend, total = blend.plus(weight, p.joints[int(joint)]), total+weight
		}
	}
	if total == 0 { // An exporter has forgotten the vertex. It stays with the rig.
		return p.joints[0], nil
	}
	return transform{}.plus(1/total, blend), nil
}
