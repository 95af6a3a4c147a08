package web

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/picture"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// model is the cloud at one voxel size: the exact grid on the device, and the frames that show it to a client.
type model struct {
	// id is that of the request that made it.
	id     uint32
	grid   *voxel.Grid
	rays   *raycast.Scene
	levels []frame // Coarse to fine.
}

func (s *scene) newModel(ctx context.Context, id uint32, size float64) (*model, error) {
	if err := s.jobs.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.jobs.Release(1)
	started := time.Now()
	grid, err := voxel.NewGrid(ctx, s.dev, s.cloud, voxel.GridOptions{Size: size})
	if err != nil {
		return nil, err
	}
	header := gridHeader{
		envelope: envelope{Type: "grid", ID: id},
		Origin:   grid.Origin(),
		Size:     size,
		Voxels:   grid.Len(),
		Seconds:  time.Since(started).Seconds(),
	}
	m := &model{id: id, grid: grid}
	if m.rays, err = raycast.NewScene(ctx, s.dev, grid); err != nil {
		return nil, errors.Join(err, grid.Close())
	}
	if m.levels, err = s.levelFrames(ctx, grid, header); err != nil {
		return nil, errors.Join(err, m.close())
	}
	return m, nil
}

func (m *model) close() error { return errors.Join(m.rays.Close(), m.grid.Close()) }

// levelFrames returns the finest level of grid that is within the budget, after a preview if that level is large.
func (s *scene) levelFrames(ctx context.Context, grid *voxel.Grid, header gridHeader) ([]frame, error) {
	var frames []frame
	count := grid.Len()
	for _, budget := range []int{s.limits.Voxels, s.limits.PreviewVoxels} {
		header.Final = len(frames) == 0
		if !header.Final && count <= budget {
			break
		}
		voxels, level, err := s.readWithin(ctx, grid, header.Level, count, budget)
		if err != nil {
			return nil, err
		}
		count, header.Level, header.payload = voxels.Len(), level, s.voxelArrays(voxels)
		levelFrame, err := newFrame(header, header.parts...)
		if err != nil {
			return nil, err
		}
		frames = append([]frame{levelFrame}, frames...)
	}
	return frames, nil
}

// readWithin reads a level of grid that has at most budget voxels, going up from one that is known to have count.
// Level n has cells 2^n times as wide from the same origin, so its cells are whole blocks of the grid's.
func (s *scene) readWithin(ctx context.Context, grid *voxel.Grid, level, count, budget int) (*geom.Voxels, int, error) {
	if count <= budget {
		voxels, err := grid.Read(ctx)
		return voxels, level, err
	}
	for origin := grid.Origin(); ; {
		// Each level of a surface has a quarter of the voxels of the one before.
		level += max(1, int(math.Round(math.Log2(float64(count)/float64(budget))/2)))
		coarse, err := voxel.NewGrid(ctx, s.dev, s.cloud, voxel.GridOptions{Size: math.Ldexp(grid.Size(), level), Origin: &origin})
		if err != nil {
			return nil, 0, err
		}
		if count = coarse.Len(); count <= budget {
			voxels, err := coarse.Read(ctx)
			return voxels, level, errors.Join(err, coarse.Close())
		}
		if err := coarse.Close(); err != nil {
			return nil, 0, err
		}
	}
}

func (s *scene) voxelArrays(voxels *geom.Voxels) payload {
	colors := make([]uint8, 0, 4*voxels.Len())
	for i := range voxels.Len() {
		c := s.survey.Albedo(0, voxels.Center(i), voxels.Colors, i)
		colors = append(colors, c.R, c.G, c.B, c.A)
	}
	var arrays payload
	arrays.addInt32("index", voxels.Index)
	arrays.addUint8("color", colors)
	return arrays
}

// hitMap answers a cast request.
func (s *scene) hitMap(ctx context.Context, m *model, r request) (frame, error) {
	mode, err := picture.ParseMode(r.Mode)
	if err != nil {
		return nil, err
	}
	camera, err := r.Camera.camera(s.limits)
	if err != nil {
		return nil, err
	}
	if err := s.jobs.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.jobs.Release(1)
	started := time.Now()
	hits, err := picture.Cast(ctx, m.rays, camera, mode)
	if err != nil {
		return nil, err
	}
	header := hitMapHeader{
		envelope: envelope{Type: "hit_map", ID: r.ID},
		Grid:     m.id,
		Mode:     r.Mode,
		Width:    camera.Width,
		Height:   camera.Height,
		Seconds:  time.Since(started).Seconds(),
	}
	painted, err := picture.Paint(ctx, hits, camera, s.survey, mode)
	if err != nil {
		return nil, err
	}
	header.addUint8("color", painted.Pix)
	header.addFloat32("depth", hits.T)
	return newFrame(header, header.parts...)
}
