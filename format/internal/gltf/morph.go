package gltf

import (
	"fmt"

	"github.com/voxcast/voxcast/geom"
)

// The attributes of a vertex that a morph target may change.
const (
	position = iota
	normal
	color
)

// target holds a morph target's differences for each attribute, or nil for one that it leaves alone.
type target [3]*accessor

// morph is the weight of a target.
type morph struct {
	target int
	weight float64
}

// morphsOf leaves out the weights that are 0, as most are at rest.
func morphsOf(weights []float64) (morphs []morph) {
	for target, weight := range weights {
		if weight != 0 {
			morphs = append(morphs, morph{target, weight})
		}
	}
	return morphs
}

// readTargets is called only for a mesh that some node morphs, so that no other's targets are loaded.
func (s *store) readTargets(m *mesh) error {
	if m.hasTargets {
		return nil
	}
	m.hasTargets = true
	for _, p := range m.primitives {
		for _, spec := range p.spec.Targets {
			var t target
			count, err := s.attributes(spec,
				attribute{"POSITION", &t[position], vec3}, attribute{"NORMAL", &t[normal], vec3}, attribute{"COLOR_0", &t[color], vec3Or4})
			if err != nil {
				return err
			}
			if count >= 0 && count != p.positions.count {
				return fmt.Errorf("a morph target has %d elements, but its primitive has %d vertices; export the file again", count, p.positions.count)
			}
			p.targets = append(p.targets, t)
		}
	}
	return nil
}

// morphed adds the weighted differences to one attribute of a vertex.
func (p *placement) morphed(value geom.Vec3, attribute, vertex int) geom.Vec3 {
	for _, m := range p.morphs {
		if m.target < len(p.targets) && p.targets[m.target][attribute] != nil {
			value = value.Add(p.targets[m.target][attribute].vector(vertex).Scale(m.weight))
		}
	}
	return value
}
