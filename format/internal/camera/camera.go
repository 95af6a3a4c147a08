// Package camera reads Open3D's PinholeCameraParameters and PinholeCameraIntrinsic JSON.
package camera

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
)

const (
	maxBytes = 1 << 20
	remedy   = "save a camera with open3d.io.write_pinhole_camera_parameters"

	intrinsicsRemedy = `give Open3D's intrinsics file: {"width": W, "height": H, "intrinsic_matrix": [fx,0,0, 0,fy,0, cx,cy,1]}`
)

// parameters holds its matrices column by column. A null in one stays nil.
type parameters struct {
	Class     string     `json:"class_name"`
	Extrinsic []*float64 `json:"extrinsic"`
	Intrinsic intrinsic  `json:"intrinsic"`
}

type intrinsic struct {
	Width  float64    `json:"width"`
	Height float64    `json:"height"`
	Matrix []*float64 `json:"intrinsic_matrix"`
}

// Read reads one camera.
func Read(file *io.SectionReader) (geom.Camera, error) {
	var p parameters
	if err := decode(file, remedy, &p); err != nil {
		return geom.Camera{}, err
	}
	return p.camera()
}

// ReadIntrinsics reads a camera without its pose, which the file need not have.
func ReadIntrinsics(file *io.SectionReader) (geom.Camera, error) {
	var bare intrinsic
	var whole parameters
	if err := decode(file, intrinsicsRemedy, &bare, &whole); err != nil {
		return geom.Camera{}, err
	}
	if bare.Matrix == nil {
		bare = whole.Intrinsic
	}
	camera, err := bare.camera("intrinsic_matrix", intrinsicsRemedy)
	if err != nil {
		return geom.Camera{}, err
	}
	return camera, camera.Validate()
}

func decode(file *io.SectionReader, remedy string, values ...any) error {
	if file.Size() > maxBytes {
		return fmt.Errorf("%d bytes are too many for a camera; %s", file.Size(), remedy)
	}
	data, err := io.ReadAll(text.Decode(file))
	if err != nil {
		return err
	}
	for _, value := range values {
		if err := json.Unmarshal(data, value); err != nil {
			return fmt.Errorf("%s; %s", text.DescribeJSON(err, data), remedy)
		}
	}
	return nil
}

func (p *parameters) camera() (geom.Camera, error) {
	if p.Class != "" && p.Class != "PinholeCameraParameters" {
		return geom.Camera{}, fmt.Errorf("this is a %.60q, not a PinholeCameraParameters; %s", p.Class, remedy)
	}
	extrinsic, err := columns("extrinsic", p.Extrinsic, 4, remedy)
	if err != nil {
		return geom.Camera{}, err
	}
	camera, err := p.Intrinsic.camera("intrinsic.intrinsic_matrix", remedy)
	if err != nil {
		return geom.Camera{}, err
	}
	toWorld := geom.Mat3(extrinsic[:3])
	if !isOrthonormal(toWorld) {
		return geom.Camera{}, errors.New("extrinsic scales or shears; it must be a rotation and a translation")
	}
	camera.Rotation, camera.Eye = toWorld.Transpose(), toWorld.Apply(extrinsic[3]).Scale(-1)
	return camera, camera.Validate()
}

// camera returns one at the origin that is not turned.
func (i *intrinsic) camera(matrixName, remedy string) (geom.Camera, error) {
	matrix, err := columns(matrixName, i.Matrix, 3, remedy)
	if err != nil {
		return geom.Camera{}, err
	}
	width, height := i.Width, i.Height
	if width != math.Trunc(width) || height != math.Trunc(height) || max(math.Abs(width), math.Abs(height)) > math.MaxInt32 {
		return geom.Camera{}, fmt.Errorf("the image is %gx%g; each side must be a whole number up to %d", width, height, geom.MaxImageSide)
	}
	return geom.Camera{Width: int(width), Height: int(height), Intrinsic: geom.Mat3(matrix).Transpose(), Rotation: geom.Identity()}, nil
}

// columns returns the top three rows of each column of a square matrix whose last row is 0 ... 0 1.
func columns(name string, values []*float64, side int, remedy string) ([]geom.Vec3, error) {
	if len(values) != side*side {
		return nil, fmt.Errorf("%s has %d numbers, not %d; %s", name, len(values), side*side, remedy)
	}
	result := make([]geom.Vec3, side)
	for i, value := range values {
		if value == nil {
			return nil, fmt.Errorf("%s holds a null; %s", name, remedy)
		}
		column, row := i/side, i%side
		if row == side-1 && math.Abs(*value-float64(i/(len(values)-1))) > 1e-6 {
			return nil, fmt.Errorf("the last row of %s is not zeros and a one; list the matrix column by column", name)
		}
		if row < 3 {
			result[column][row] = *value
		}
	}
	return result, nil
}

// isOrthonormal allows for a rotation that was typed with two decimals.
func isOrthonormal(m geom.Mat3) bool {
	for i, row := range m.Mul(m.Transpose()) {
		row[i]--
		if !(row.Length() < 0.05) {
			return false
		}
	}
	return true
}
