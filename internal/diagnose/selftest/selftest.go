// Package selftest checks every kernel against answers that the engine had no part in: closed forms and brute force.
// It also runs the jobs that fill a driver's shader cache.
package selftest

import (
	"context"

	"github.com/voxcast/voxcast/engine"
)

// step is a named piece of work on one device.
type step struct {
	name string
	run  func(*trial)
}

// Between them, the checks launch every file of package wgsl.
var checks = []step{
	{"voxelize float32", func(t *trial) { checkVoxelize[float32](t, 1.3) }},
	{"voxelize small voxels", func(t *trial) { checkVoxelize[float32](t, 0.02) }},
	{"voxelize float64", func(t *trial) { checkVoxelize[float64](t, 0.0007) }},
	{"points on voxels' faces", func(t *trial) { checkFaces[float32](t); checkFaces[float64](t) }},
	{"pooling", checkPooling},
	{"file records", checkRecords},
	{"work in parts", checkParts},
	{"missing values", checkMissingValues},
	{"filtering", checkFilter},
	{"moving points", checkTransform},
	{"splitting", checkSplit},
	{"filling gaps", checkGaps},
	{"noise", checkDenoise},
	{"heights", checkHeight},
	{"alignment", checkAlignment},
	{"marching cubes", checkIsosurface},
	{"marching cubes of extreme values", checkExtremeIsosurface},
	{"fusing depth frames", checkDepthFrames},
	{"fusing scans", checkScan},
	{"rasters", checkRasters},
	{"ground", checkGround},
	{"neighbours", checkNeighbors},
	{"distances to a cloud", checkCloudDistances},
	{"clusters", checkClusters},
	{"normals", checkNormals},
	{"normals of a tiny cloud", checkTinyNormals},
	{"grid from points", checkGridFromPoints},
	{"grid from a mesh", checkGridFromMesh},
	{"combining grids", checkCombining},
	{"carving", checkCarving},
	{"occupancy", checkOccupancy},
	{"sensors", checkSensors},
	{"rays at voxels", checkRaysAtVoxels},
	{"rays at triangles", checkRaysAtTriangles},
	{"rays at slivers", checkRaysAtSlivers},
	{"rays on a map", checkRaysOnAMap},
	{"rays at edges", checkRaysAtEdges},
	{"rays at a speck", checkRaysAtASpeck},
	{"rays at a line", checkRaysAtALine},
	{"rays from afar", checkRaysFromAfar},
	{"distances", checkDistances},
	{"distances to slivers", checkDistancesToSlivers},
	{"distances to fine detail", checkFineDistances},
	{"shadows", checkShadows},
	{"visibility", checkVisibility},
	{"pictures", checkPictures},
	{"slopes", checkSlopes},
	{"levels of detail", checkLevels},
	{"tensor maths", checkTensorMaths},
	{"exponentials", checkExponentials},
	{"tensor indexing", checkTensorIndexing},
	{"a user's kernel", checkUsersKernel},
}

// Outcome is that of one check.
type Outcome struct {
	Name string
	// Err is the wrong answer, or what kept the device from giving one. It is nil if the check passed.
	Err error
}

// Progress is told how many steps are done, from 0 to all.
type Progress func(done, total int64)

// Check runs every check on a single device, also after one has failed. Its own error is that of ctx.
func Check(ctx context.Context, device *engine.Device, progress Progress) ([]Outcome, error) {
	return runAll(ctx, device, checks, progress)
}

func runAll(ctx context.Context, device *engine.Device, steps []step, progress Progress) (outcomes []Outcome, err error) {
	total := int64(len(steps))
	defer progress(total, total)
	for i, step := range steps {
		progress(int64(i), total)
		outcomes = append(outcomes, Outcome{step.name, attempt(ctx, device, step.run)})
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}
