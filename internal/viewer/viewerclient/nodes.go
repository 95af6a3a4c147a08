package viewerclient

import (
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// Node is a node frame: three offsets and four bytes of colour for each point.
type Node struct {
	wire.Node
	Offsets []float32
	Colors  []uint8
}

// Len counts the node's points.
func (n *Node) Len() int { return len(n.Offsets) / 3 }

// Point returns one of them, to the precision of its offset.
func (n *Node) Point(i int) geom.Vec3 {
	return n.Corner.Add(geom.Vec3{float64(n.Offsets[3*i]), float64(n.Offsets[3*i+1]), float64(n.Offsets[3*i+2])})
}

// Nodes returns those of a layer's nodes that exist.
func (c *Client) Nodes(layer int, keys ...string) ([]Node, error) {
	return c.nodes(wire.Request{Layer: layer, Keys: keys})
}

// AllNodes returns one revision of a small layer whole.
func (c *Client) AllNodes(layer int) ([]Node, error) {
	return c.nodes(wire.Request{Layer: layer, Whole: true})
}

func (c *Client) nodes(request wire.Request) (nodes []Node, err error) {
	frame, err := c.Call("nodes", request)
	for ; err == nil && frame.Type == "node"; frame, err = c.Reply(frame.ID) {
		node, err := DecodeNode(frame)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
	}
	return nodes, err
}

// PickPoint returns the real point that is nearest the eye within some pixels of a place in the image.
func (c *Client) PickPoint(camera wire.Camera, x, y, radius float64) (picked wire.Picked, err error) {
	frame, err := c.Call("pick", wire.Request{Camera: camera, X: x, Y: y, Points: true, Radius: radius})
	if err == nil {
		err = frame.Unmarshal(&picked)
	}
	return picked, err
}

// DecodeNode also checks that each point has a colour.
func DecodeNode(frame wire.Frame) (n Node, err error) {
	var offsetErr, colorErr error
	n.Offsets, offsetErr = wire.Values[float32](frame, "offset")
	n.Colors, colorErr = wire.Values[uint8](frame, "color")
	err = errors.Join(frame.Unmarshal(&n.Node), offsetErr, colorErr)
	if err == nil && (len(n.Offsets) != 3*n.Len() || len(n.Colors) != 4*n.Len()) {
		err = fmt.Errorf("a node has %d offsets and %d bytes of colour", len(n.Offsets), len(n.Colors))
	}
	return n, err
}
