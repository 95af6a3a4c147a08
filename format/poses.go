package format

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/voxcast/voxcast/format/internal/matrix"
	"github.com/voxcast/voxcast/format/internal/poses"
	"github.com/voxcast/voxcast/geom"
)

// PoseError is the fault of one pose in a file. Its Index counts from 0.
type PoseError = poses.Error

// ReadPoses reads poses that take a sensor's coordinates to the world's. Each line of text, or row of a .npy, is a 3×4
// matrix row by row (KITTI), a 4×4 one, or time, x, y, z, qx, qy, qz, qw (TUM). Text may be a spreadsheet's, and a
// header that names the position and the quaternion puts them in any order. Redwood's .log has five lines to a pose:
// three whole numbers, and then the rows of a 4×4 matrix.
func ReadPoses(path string) ([]geom.Pose, error) {
	trajectory, err := ReadTrajectory(path)
	return trajectory.Poses, err
}

// ReadTrajectory is ReadPoses with the poses' times, if the file has numbers beside them.
func ReadTrajectory(path string) (trajectory geom.Trajectory, err error) {
	if !strings.EqualFold(filepath.Ext(path), ".npy") {
		trajectory, err = readWhole(path, poses.Read)
	} else if array, arrayErr := readWhole(path, readArray); arrayErr != nil {
		err = arrayErr
	} else {
		trajectory, err = poses.FromArray(array)
		err = inFile(path, err)
	}
	if err != nil {
		return geom.Trajectory{}, err
	}
	return trajectory, nil
}

// ReadKITTIPoses returns the LiDAR's poses in a KITTI odometry sequence. The data set gives those of its camera, P, and in
// calib.txt the transform Tr from the LiDAR to that camera. Each result is Tr⁻¹ P Tr.
func ReadKITTIPoses(posesPath, calibrationPath string) ([]geom.Pose, error) {
	return InMemory(nil).ReadKITTIPoses(posesPath, calibrationPath)
}

// ReadKITTIPoses takes Tr as an array of shape [3,4] or [4,4].
func (m InMemory) ReadKITTIPoses(posesPath, calibrationPath string) ([]geom.Pose, error) {
	trajectory, err := m.ReadTrajectory(posesPath)
	if err != nil {
		return nil, err
	}
	list, read := trajectory.Poses, func(path string) (geom.Pose, error) { return readWhole(path, poses.ReadCalibration) }
	toCamera, err := fromOne(m, calibrationPath, read, func(array geom.Array) (geom.Pose, error) {
		affine, err := matrix.FromArray(array)
		pose := geom.Pose{Rotation: affine.Linear, Position: affine.Translation}
		return pose, cmp.Or(err, pose.Validate())
	})
	if err != nil {
		return nil, err
	}
	back := toCamera.Rotation.Inverse()
	for i, pose := range list {
		list[i].Rotation = back.Mul(pose.Rotation).Mul(toCamera.Rotation)
		list[i].Position = back.Apply(pose.Apply(toCamera.Position).Sub(toCamera.Position))
	}
	return list, nil
}
