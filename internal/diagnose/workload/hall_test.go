package workload

import (
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/voxel"
)

func TestTheHallGivesOneMapOnEveryDeviceAndItsCheckCanFail(t *testing.T) {
	small := hall{beams: 16, columns: 256, size: 0.5}
	pose := geom.Pose{Rotation: geom.Identity(), Position: geom.Vec3{0, 0, 2}}
	scans := []voxel.Scan{{Points: small.scan(pose), Pose: pose}}
	maps := map[string]bool{}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		space, err := voxel.NewOccupancy(t.Context(), dev, scans, voxel.OccupancyOptions{Size: small.size})
		if err != nil {
			t.Fatal(err)
		}
		maps[string(space.State)] = true
		if known, err := checkHall(space, scans); err != nil || known == 0 {
			t.Fatalf("%d voxels are known: %v", known, err)
		}
		for _, wrong := range []uint8{voxel.Unknown, voxel.Free, voxel.Occupied} {
			for i := range space.State {
				space.State[i] = wrong
			}
			if _, err := checkHall(space, scans); err == nil {
				t.Errorf("a map that is all %d passed", wrong)
			}
		}
	})
	if len(maps) != 1 {
		t.Errorf("the devices gave %d maps", len(maps))
	}
}
