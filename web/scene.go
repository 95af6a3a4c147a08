package web

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/picture"
	"github.com/voxcast/voxcast/tensor"
)

// concurrentJobs bounds the memory that clients' requests hold at once.
const concurrentJobs = 4

// scene is what all clients share. It does not change once it is made.
type scene struct {
	dev    *engine.Device
	cloud  *tensor.Cloud
	survey picture.Survey
	limits limits
	header sceneHeader
	// initial is the model that every client starts with.
	initial *model
	// jobs is held while computing, and never while waiting for a client.
	jobs *semaphore.Weighted
}

func newScene(ctx context.Context, dev *engine.Device, src geom.Source, options Options, limits limits) (*scene, error) {
	host, err := geom.Collect(ctx, src)
	if err != nil {
		return nil, err
	}
	cloud, err := tensor.FromCloud(ctx, dev, host)
	if err != nil {
		return nil, err
	}
	s := &scene{dev: dev, cloud: cloud, survey: picture.NewSurvey(host), limits: limits, jobs: semaphore.NewWeighted(concurrentJobs)}
	s.header = sceneHeader{
		envelope:     envelope{Type: "scene"},
		Name:         options.Name,
		Device:       dev.Info(),
		Points:       host.Len(),
		FinitePoints: s.survey.Points(),
		Sizes:        offeredSizes(s.survey, options.Size),
		Home:         homeView(s.survey),
		Lighting:     s.survey.Lighting(),
		Limits:       limits,
	}
	if s.initial, err = s.newModel(ctx, 0, s.header.Sizes.Initial); err != nil {
		return nil, errors.Join(err, cloud.Close())
	}
	return s, nil
}

func (s *scene) close() error { return errors.Join(s.initial.close(), s.cloud.Close()) }

// offeredSizes spans the size that suits the data and the one that the user chose, if any.
func offeredSizes(survey picture.Survey, chosen float64) sizeRange {
	const finer, coarser = 4, 16
	suited := survey.VoxelSize()
	if chosen == 0 {
		chosen = suited
	}
	smallest := max(min(suited, chosen)/finer, survey.SmallestVoxelSize())
	return sizeRange{Initial: chosen, Min: min(smallest, chosen), Max: max(suited, chosen) * coarser}
}

func (r sizeRange) check(size float64) error {
	if size < r.Min || size > r.Max {
		return fmt.Errorf("the voxel size is %g; choose one from %g to %g", size, r.Min, r.Max)
	}
	return nil
}

func homeView(survey picture.Survey) view {
	const width, height = 1200, 800
	eye, target := survey.Viewpoint(picture.DefaultFOV, float64(width)/height)
	return view{Eye: eye, Target: target, Up: survey.Up(), FOV: picture.DefaultFOV, Width: width, Height: height}
}
