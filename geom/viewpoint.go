package geom

// Coordinates says whose axes the points of a cloud with a Viewpoint are given in.
type Coordinates int

const (
	// UnstatedCoordinates is for a file that has a pose and does not say, as with other programs' PCD files.
	UnstatedCoordinates Coordinates = iota
	// SensorCoordinates have the sensor at their origin. The pose takes the points to the world.
	SensorCoordinates
	// WorldCoordinates are those in which the pose is given, so the points lie where they belong.
	WorldCoordinates
)

// Viewpoint is the pose of the one sensor that measured a cloud. Clouds from one file share it, so change a copy.
type Viewpoint struct {
	Pose        Pose
	Coordinates Coordinates
}
