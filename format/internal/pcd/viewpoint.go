package pcd

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/quaternion"
	"github.com/voxcast/voxcast/geom"
)

// PCD does not say whether a VIEWPOINT has been applied to the points, and programs differ. So a comment does.
var coordinateComments = map[geom.Coordinates]string{
	geom.SensorCoordinates: "# Voxcast 1: the points are in the sensor's frame",
	geom.WorldCoordinates:  "# Voxcast 1: the points are in the world's frame",
}

// unmoved is the pose that writers state when they know of none.
var unmoved = geom.Viewpoint{Pose: geom.Pose{Rotation: geom.Identity()}}

// parseViewpoint reads a position and a quaternion as w x y z. head is the start of the file.
func parseViewpoint(words []string, head string) (*geom.Viewpoint, error) {
	if len(words) == 0 {
		return nil, nil
	}
	var n [7]float64
	var err error
	for i := 0; i < min(len(n), len(words)) && err == nil; i++ {
		n[i], err = strconv.ParseFloat(strings.Replace(words[i], ",", ".", 1), 64)
	}
	found := geom.Viewpoint{Pose: geom.Pose{Position: geom.Vec3(n[:3]), Rotation: quaternion.Rotation(n[4], n[5], n[6], n[3])}}
	if len(words) != len(n) || err != nil || found.Pose.Validate() != nil {
		return nil, fmt.Errorf("has the VIEWPOINT %.100q, which is left out since it is not seven finite numbers", strings.Join(words, " "))
	}
	for coordinates, comment := range coordinateComments {
		if strings.Contains(head, comment) {
			found.Coordinates = coordinates
		}
	}
	if found == unmoved {
		return nil, nil
	}
	return &found, nil
}

// viewpointText returns the comment line, if any, and the words after VIEWPOINT.
func viewpointText(v *geom.Viewpoint) (comment string, words []byte) {
	if v == nil {
		v = &unmoved
	}
	if comment = coordinateComments[v.Coordinates]; comment != "" {
		comment += "\n"
	}
	x, y, z, w := quaternion.Of(v.Pose.Rotation)
	for _, number := range append(v.Pose.Position[:3:3], w, x, y, z) {
		words = flat.AppendFloat(append(words, ' '), number+0) // -0 + 0 is 0.
	}
	return comment, words
}
