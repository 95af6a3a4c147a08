package wire

import "github.com/voxcast/voxcast/geom"

// Nodes describes the octree of a cloud's real points, by its root.
type Nodes struct {
	// Revision changes whenever the nodes' points or colours may have.
	Revision int       `json:"revision"`
	Corner   geom.Vec3 `json:"corner"`
	Size     float64   `json:"size"`
	Spacing  float64   `json:"spacing"`
}

// Node has the arrays offset and color. Its points add to those of its ancestors.
type Node struct {
	Envelope
	Nodes
	Layer    int    `json:"layer"`
	Key      string `json:"key"`
	Children [8]int `json:"children"`
}
