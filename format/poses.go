package format

import (
	"path/filepath"
	"strings"

	"github.com/voxcast/voxcast/format/internal/poses"
	"github.com/voxcast/voxcast/geom"
)

// ReadPoses reads poses that take a sensor's coordinates to the world's. Each line of text, or row of a .npy, is a 3×4
// matrix row by row (KITTI), a 4×4 one, or time, x, y, z, qx, qy, qz, qw (TUM).
func ReadPoses(path string) ([]geom.Pose, error) {
	if !strings.EqualFold(filepath.Ext(path), ".npy") {
		return readWhole(path, poses.Read)
	}
	array, err := ReadArray(path)
	if err != nil {
		return nil, err
	}
	list, err := poses.FromArray(array)
	return list, inFile(path, err)
}

// ReadKITTICalibration reads Tr from a KITTI odometry sequence's calib.txt. It takes the LiDAR's coordinates to those of
// the camera whose poses the data set gives.
func ReadKITTICalibration(path string) (geom.Pose, error) {
	return readWhole(path, poses.ReadCalibration)
}
