package voxel

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/occupancy"
	"github.com/voxcast/voxcast/internal/spatial/scan"
)

// The states of a voxel in an Occupancy: no beam reached it, beams passed through it, or beams ended in it.
const (
	Unknown  uint8 = 0
	Free     uint8 = 1
	Occupied uint8 = 2
)

// OccupancyRule says what becomes of a voxel in which some beams end, and which others cross.
type OccupancyRule int

const (
	// KeepReturns makes every voxel that holds a return occupied, as the occupancy data sets do.
	KeepReturns OccupancyRule = iota
	// OctoMap lets later scans outvote a return. That clears what has moved, but also surfaces that beams graze.
	// A scan updates a voxel's log-odds once: as a hit if a beam ends there, and else as a miss if one passes. The odds
	// are OctoMap's defaults: 0.7 for a hit and 0.4 for a miss, held between 0.1192 and 0.971, and occupied from 0.5.
	OctoMap
)

// Scan is the points that a sensor measured from one place.
type Scan struct {
	// Points are relative to the sensor, unless their Viewpoint says that they lie in the world, as with raycast's
	// Scene.Scan, or their attribute "range" shows it. Withheld ones are left out.
	Points geom.Source
	// Pose places the sensor in the world. The default is that of the points' Viewpoint.
	Pose geom.Pose
	// Coordinates, if set, says whose the points are. It is required for a Viewpoint that leaves this open.
	Coordinates geom.Coordinates
}

// OccupancyOptions are the arguments of NewOccupancy.
type OccupancyOptions struct {
	// Size is the voxel's edge, in the units of the points. It is required.
	Size float64
	// Range is the part of the world to map; voxel (0,0,0) starts at its Min. The default holds every beam, with faces
	// at multiples of Size, and costs another pass over the scans.
	Range *geom.Box
	// MaxRange, if above 0, cuts longer beams short. They free space up to there, and hit nothing.
	MaxRange float64
	// Rule is KeepReturns unless it is set.
	Rule OccupancyRule
	// Labels asks for the majority of the points' attribute "labels" or else "classification", in any spelling, or else of
	// their first other class. Labels are whole numbers up to 65535, and one that is negative or missing has no vote.
	Labels bool
	// Cameras, in world coordinates, ask for the voxels that any of them sees.
	Cameras []geom.Camera
}

// Occupancy is a dense map on the host. Voxel (i,j,k) is element (i*Shape[1]+j)*Shape[2]+k of each slice.
type Occupancy struct {
	// Origin is the lowest corner of voxel (0,0,0).
	Origin geom.Vec3
	// Size is the voxel's edge, and Shape the number of voxels along x, y and z.
	Size  float64
	Shape [3]int
	// State is Unknown, Free or Occupied.
	State []uint8
	// Labels, if asked for, holds the commonest label of each occupied voxel, the lowest of equals, and else -1.
	Labels []int32
	// CameraMask, if there were cameras, is true for the known voxels that a pixel's ray crosses, up to and including
	// the first occupied one.
	CameraMask []bool
	// Points counts those of all scans, and Dropped those that were not finite or lay at the sensor itself.
	Points, Dropped int
	// Withheld counts those that their file marks as deleted.
	Withheld int
}

// NewOccupancy walks every beam of the scans, in their order, from the sensor to its point. Every device gives the same
// result. A volume that the device cannot hold is engine.ErrTooLarge, with the smallest size that works.
func NewOccupancy(ctx context.Context, dev *engine.Device, scans []Scan, options OccupancyOptions) (*Occupancy, error) {
	inside := opaque.Unwrap(dev)
	if err := inside.Check(); err != nil {
		return nil, err
	}
	if err := options.check(scans); err != nil {
		return nil, err
	}
	volume, err := options.volume(ctx, inside, scans)
	if err != nil {
		return nil, err
	}
	m, err := occupancy.NewMap(ctx, inside, volume, options.Rule == OctoMap)
	if err != nil {
		return nil, err
	}
	defer m.Close()

	scanner := integrator{OccupancyOptions: options, into: m, hostMemory: inside.HostMemory}
	for i, scan := range scans {
		if err := scanner.add(ctx, scan); err != nil {
			return nil, fmt.Errorf("scan %d: %w", i+1, err)
		}
	}
	result := &Occupancy{Origin: volume.Origin, Size: volume.Size, Shape: volume.Shape}
	result.Points, result.Dropped, result.Withheld = scanner.points, int(scanner.dropped.Load()), int(scanner.withheld.Load())
	if result.State, err = m.Finish(ctx); err != nil {
		return nil, err
	}
	if options.Labels {
		if result.Labels, err = m.Labels(ctx, result.State, scanner.votes); err != nil {
			return nil, err
		}
	}
	for _, camera := range options.Cameras {
		if err := lookThrough(ctx, m, camera); err != nil {
			return nil, err
		}
	}
	if len(options.Cameras) > 0 {
		if result.CameraMask, err = m.Seen(ctx, result.State); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (o OccupancyOptions) check(scans []Scan) error {
	if o.Range != nil && (!o.Range.Size().IsFinite() || o.Range.IsEmpty()) {
		return fmt.Errorf("the range is %v to %v; it must be finite, with its minimum first", o.Range.Min, o.Range.Max)
	}
	if !(o.MaxRange >= 0) {
		return fmt.Errorf("the maximum range is %g; it must be positive, or 0 for none", o.MaxRange)
	}
	if o.Rule != KeepReturns && o.Rule != OctoMap {
		return fmt.Errorf("there is no rule %d; use KeepReturns or OctoMap", o.Rule)
	}
	for i, s := range scans {
		if err := scan.Scan(s).Check(); err != nil {
			return fmt.Errorf("scan %d: %w", i+1, err)
		}
	}
	for i, camera := range o.Cameras {
		if err := camera.Validate(); err != nil {
			return fmt.Errorf("camera %d: %w", i+1, err)
		}
	}
	return cells.CheckSize(o.Size)
}

func lookThrough(ctx context.Context, m *occupancy.Map, camera geom.Camera) error {
	diagonal := geom.Vec3{float64(m.Shape[0]), float64(m.Shape[1]), float64(m.Shape[2])}.Length() * m.Size
	pastVolume := camera.Eye.Sub(m.Origin).Length() + 2*diagonal
	unprojection := camera.Unprojection()
	return m.Look(ctx, camera.Width*camera.Height, func(pixel int) occupancy.Beam {
		direction := unprojection.Apply(geom.Vec3{float64(pixel%camera.Width) + 0.5, float64(pixel/camera.Width) + 0.5, 1})
		return m.Beam(camera.Eye, camera.Eye.Add(direction.Unit().Scale(pastVolume)), occupancy.Free)
	})
}

// LidarMask returns, for each voxel, whether a beam reached it.
func (o *Occupancy) LidarMask() []bool {
	mask := make([]bool, len(o.State))
	for i, state := range o.State {
		mask[i] = state != Unknown
	}
	return mask
}

// Index returns i, j and k for each voxel in a state, sorted by z, then y, then x.
func (o *Occupancy) Index(state uint8) []int32 {
	nx, ny, nz := o.Shape[0], o.Shape[1], o.Shape[2]
	each := func(visit func(i, j, k int)) {
		parallel.Do(ny, func(j int) {
			for i := range nx {
				for k, found := range o.State[(i*ny+j)*nz:][:nz] {
					if found == state {
						visit(i, j, k)
					}
				}
			}
		})
	}
	next := make([]int, ny*nz) // for each row along x
	each(func(_, j, k int) { next[j*nz+k] += 3 })
	total := 0
	for k := range nz {
		for row := k; row < len(next); row += nz {
			next[row], total = total, total+next[row]
		}
	}
	index := make([]int32, total)
	each(func(i, j, k int) {
		at := next[j*nz+k]
		index[at], index[at+1], index[at+2], next[j*nz+k] = int32(i), int32(j), int32(k), at+3
	})
	return index
}
