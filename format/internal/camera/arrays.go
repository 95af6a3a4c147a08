package camera

import (
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

const arraysRemedy = "give a mapping of intrinsic [3,3], width and height, and for a camera with a pose extrinsic [4,4]"

// FromArrays takes a camera from its matrices, which go row by row.
func FromArrays(arrays []geom.NamedArray) (camera geom.Camera, err error) {
	var p parameters
	if p.Intrinsic, err = intrinsicOf(arrays); err == nil {
		p.Extrinsic, err = byColumns(arrays, "extrinsic", 4)
	}
	if err != nil {
		return camera, err
	}
	return p.camera()
}

// IntrinsicsFromArrays is FromArrays without the pose.
func IntrinsicsFromArrays(arrays []geom.NamedArray) (camera geom.Camera, err error) {
	bare, err := intrinsicOf(arrays)
	if err == nil {
		camera, err = bare.camera("intrinsic", arraysRemedy)
	}
	if err != nil {
		return camera, err
	}
	return camera, camera.Validate()
}

func intrinsicOf(arrays []geom.NamedArray) (i intrinsic, err error) {
	if i.Matrix, err = byColumns(arrays, "intrinsic", 3); err != nil {
		return i, err
	}
	width, err := byColumns(arrays, "width", 1)
	if err != nil {
		return i, err
	}
	height, err := byColumns(arrays, "height", 1)
	if err != nil {
		return i, err
	}
	i.Width, i.Height = *width[0], *height[0]
	return i, nil
}

// byColumns returns a square matrix as the JSON has it.
func byColumns(arrays []geom.NamedArray, name string, side int) (listed []*float64, err error) {
	at := slices.IndexFunc(arrays, func(a geom.NamedArray) bool { return a.Name == name })
	if at < 0 {
		return nil, fmt.Errorf("the camera has no %s; %s", name, arraysRemedy)
	}
	values := table.Floats(arrays[at].Data)
	if len(values) != side*side || side > 1 && arrays[at].Rows() != side {
		return nil, fmt.Errorf("the camera's %s has shape %v; %s", name, arrays[at].Shape, arraysRemedy)
	}
	for i := range values {
		listed = append(listed, &values[i%side*side+i/side])
	}
	return listed, nil
}
