package gltf

import (
	"encoding/json"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// An upright is the root node of a file of ours. It turns the data's up to glTF's, and its extras say that it does no more.
type upright struct {
	frame  geom.Frame
	up     string
	matrix []float64 // column by column, or nil for none
}

var uprights = []upright{
	{geom.WorldFrame, "+z", []float64{1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1}},
	{geom.CameraFrame, "-y", []float64{1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1}},
	{geom.YUpFrame, "+y", nil},
}

const upKey = "voxcastUp"

func uprightOf(frame geom.Frame) upright {
	return uprights[max(0, slices.IndexFunc(uprights, func(u upright) bool { return u.frame == frame }))]
}

// undoUpright takes the turn out of a scene that is one upright, and returns the frame in which that leaves the data.
// A node that some other program has moved since is left as it is.
func (d *document) undoUpright() (frame geom.Frame, isOurs bool) {
	if len(d.Scenes) != 1 || len(d.Scenes[0].Nodes) != 1 || int(d.Scenes[0].Nodes[0]) >= len(d.Nodes) {
		return geom.YUpFrame, false
	}
	root := &d.Nodes[d.Scenes[0].Nodes[0]]
	var extras map[string]any
	if json.Unmarshal(root.Extras, &extras) != nil || len(root.Rotation)+len(root.Translation)+len(root.Scale) > 0 {
		return geom.YUpFrame, false
	}
	for _, u := range uprights {
		if extras[upKey] == u.up && slices.Equal(root.Matrix, u.matrix) {
			root.Matrix = nil
			return u.frame, true
		}
	}
	return geom.YUpFrame, false
}
