package assets

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// stations returns the scans that together see every side of the town.
func stations() []geom.Lidar {
	var scans []geom.Lidar
	// A drone over the roofs and the wood, which also flies past the land's edges.
	for row, y := range []float64{-37, -19, 0, 20, 37} {
		for x := -48 + 9.6*float64(row%2); x < 50; x += 19.2 {
			scans = append(scans, station(geom.Vec3{x, y, 16 + max(0, y-10)/4}, 720, 96, -84, -20))
		}
	}
	// Beside the tower and its spire, which stands higher than the drone flies.
	for _, x := range []float64{-4, 10} {
		scans = append(scans, station(geom.Vec3{x, 14.5 + x - 3, 19}, 480, 64, -40, 25))
	}
	scans = append(scans, station(geom.Vec3{1, 6, 11}, 600, 80, -35, 45), station(geom.Vec3{-5, 15, 10}, 600, 80, -30, 40))
	// On a tripod in the streets and yards, for the walls and the undersides of eaves and trees.
	for _, at := range [][2]float64{
		{-43, 0}, {-33, -1}, {-23, 2}, {-9, 0}, {7, 3}, {20, -3}, {36, 0},
		{-34, 16}, {-23, 16}, {-6, 14}, {7, 21}, {18, 14}, {34, 17}, {45, 17},
		{-33, -16}, {-22, -16}, {-8, -16}, {8, -16}, {1, -29}, {19, -14}, {34, -16}, {45, -16},
	} {
		scans = append(scans, station(onLand(at[0], at[1]).Add(above(2.5)), 448, 56, -22, 48))
	}
	// Low over the spots that trees and houses hide from the drone.
	for _, at := range [][2]float64{{-38, -21}, {-43, -25}, {-44, -15}, {-33, -15}, {3, -28}} {
		scans = append(scans, station(onLand(at[0], at[1]).Add(above(4)), 256, 48, -80, -25))
	}
	// Off the land, for its cut sides.
	for _, along := range []float64{-0.66, 0, 0.66} {
		for _, side := range []float64{-1, 1} {
			scans = append(scans,
				station(geom.Vec3{along * landHalfX, side * (landHalfY + 18), 0}, 900, 64, -12, 8+8*side),
				station(geom.Vec3{side * (landHalfX + 16), along * landHalfY, 0}, 720, 56, -13, 24))
		}
	}
	return scans
}

// station returns a level LiDAR whose beams fan evenly from the lowest elevation to the highest.
func station(position geom.Vec3, columns, beams int, lowest, highest float64) geom.Lidar {
	lidar := geom.Lidar{Columns: columns, Pose: geom.Pose{Rotation: geom.Identity(), Position: position}}
	for ring := range beams {
		// Staggered columns leave smaller gaps than columns in line.
		_, stagger := math.Modf(float64(ring) * math.Phi)
		elevation := lowest + (highest-lowest)*float64(ring)/float64(beams-1)
		lidar.Beams = append(lidar.Beams, geom.Beam{Elevation: elevation, Azimuth: stagger * 360 / float64(columns)})
	}
	return lidar
}
