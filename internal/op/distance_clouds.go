package op

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/distance"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/raycast"
)

// readSurvey opens a scene that is a cloud.
func (o *distanceOptions) readSurvey(ctx context.Context, job *Job, entries []input.Entry, name string) (err error) {
	if flag := o.needsMesh(); flag != "" {
		return fmt.Errorf("%s is a cloud (it has no faces), and %s needs a mesh; a cloud gives only the distance from each of --points to its nearest point, and neighbors --k 1 that point's row", name, flag)
	}
	if before := entries[:slices.IndexFunc(entries, func(e input.Entry) bool { return e.Name == name })]; len(before) > 0 {
		if _, err := o.readMeshes(ctx, job, before); err != nil || o.scene.Triangles() > 0 { // Else they are empty tiles.
			return cmp.Or(err, fmt.Errorf("%s is a cloud (it has no faces), and the scene has meshes too; measure to one kind at a time", name))
		}
	}
	o.survey, err = job.Reader.Join(ctx, entries, input.Want{Kinds: Cloud, Bare: true})
	if err == nil {
		err = o.openPoints(ctx, job, endsInArrays(job))
	}
	if err != nil {
		return err
	}
	for _, item := range []*input.Item{o.survey, o.asking} {
		if units := item.Units(ctx); units.AreMixed() {
			job.Warnf("%s has x and y in %s but z in %s, so the distances mix both; first bring z to that unit with transform --scale 1,1,%.10g",
				item.Name(), units.Horizontal.Plural(), units.Vertical.Plural(), units.HeightScale())
			break
		}
	}
	return job.checkComparable(ctx, o.survey, o.asking)
}

func (o *distanceOptions) runToSurvey(ctx context.Context, job *Job) (Result, error) {
	scene, err := job.stream(ctx, o.survey)
	if err != nil {
		return Result{}, err
	}
	points, err := job.stream(ctx, o.asking)
	if err != nil {
		return Result{}, err
	}
	measured, err := distance.ToCloud(ctx, opaque.Unwrap(points), opaque.Unwrap(scene))
	if err != nil {
		return Result{}, err
	}
	result := distanceResult{Shape: o.shapeOf(measured.Asked.All), Points: measured.Asked.All, Invalid: measured.Asked.NotFinite, ScenePoints: new(measured.Scene.Used())}
	result.sumUp(measured.Summary)
	job.warnOfNotFinite(o.asking, result.Invalid, "no answer")
	if measured.Scene.Used() == 0 {
		job.Warnf("%s has no point to measure to, so every distance is infinite", o.survey.Name())
	} else if measured.AreApart {
		job.Warnf("%s and %s lie far apart, by %.4g at the least; if they show one place, check their coordinate systems and units with info, or align them", o.survey.Name(), o.asking.Name(), measured.Summary.Least)
	}
	var value any = job.ownCloud(measured.Points)
	if endsInArrays(job) {
		value = record.ArrayStream{
			Arrays: []geom.NamedArray{named(distance.Name, []float32{}, result.Shape...)},
			Fill: func(ctx context.Context, add func(...any) error) error {
				return measured.Each(ctx, func(distances []float32) error { return add(distances) })
			},
		}
	}
	return Result{value, func(context.Context) (Report, error) { return result.report(job), nil }}, nil
}

func (j *Job) ownCloud(c *outofcore.Cloud) *cloud.Cloud {
	points := opaque.Fill(new(cloud.Cloud), c)
	j.Own(points)
	return points
}

// runToMeshes gives the points with their distances, a block at a time. Closest, unlike Distance, has the same bits on every device.
func (o *distanceOptions) runToMeshes(ctx context.Context, job *Job, scene *raycast.Scene, result distanceResult) (Result, error) {
	points, err := job.stream(ctx, o.asking)
	if err != nil {
		return Result{}, err
	}
	mapped := distance.Map(opaque.Unwrap(points), func(ctx context.Context, block geom.Array) ([]float32, error) {
		const atOnce = 1 << 18
		all, distances := &geom.Cloud{Points: block}, make([]float32, 0, block.Shape[0])
		var closest *raycast.ClosestPoints
		for first := 0; first < all.Len(); first += atOnce {
			var err error
			if closest, err = scene.ClosestInto(ctx, closest, raycast.PointArray(record.Cut(all, first, min(all.Len(), first+atOnce)).Points)); err != nil {
				return nil, err
			}
			distances = append(distances, closest.Distance...)
		}
		if !o.hasSign() {
			return distances, nil
		}
		inside, err := scene.Occupancy(ctx, raycast.PointArray(block), o.sign())
		for i := range inside {
			if inside[i] {
				distances[i] = -distances[i]
			}
		}
		return distances, err
	})
	return Result{job.ownCloud(mapped.Points), func(ctx context.Context) (Report, error) {
		summary, notFinite, err := mapped.Totals(ctx)
		result.Points, result.Invalid = mapped.Points.Len(), notFinite
		result.Shape = o.shapeOf(result.Points)
		if result.sumUp(summary); o.hasSign() {
			result.Inside = &summary.Negative
		}
		job.warnOfNotFinite(o.asking, notFinite, "no answer")
		return result.report(job), err
	}}, nil
}
