package workload

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/register"
)

// Align returns the workload that lays one scan onto another.
func Align(source, target *geom.Cloud) Workload {
	return Workload{"align", func() Job {
		input := []geom.NamedArray{{Name: "source", Array: source.Points}, {Name: "target", Array: target.Points}}
		return Job{input, func(ctx context.Context, dev *engine.Device) (Report, error) {
			return runAlign(ctx, dev, &geom.Cloud{Points: source.Points}, &geom.Cloud{Points: target.Points})
		}}
	}}
}

// runAlign times the defaults, and the distance that a peer needs to be told.
func runAlign(ctx context.Context, dev *engine.Device, source, target *geom.Cloud) (report Report, err error) {
	moving, err := cloud.Load(ctx, dev, source)
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, moving.Close()) }()
	fixed, err := cloud.Load(ctx, dev, target)
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, fixed.Close()) }()
	report.Points = source.Len()
	for i, options := range []register.Options{{}, {MaxDistance: 1}} {
		fit, timing, err := measure(ctx, []string{"defaults", "within_1"}[i], func(ctx context.Context) (register.Result, error) {
			return register.Align(ctx, dev, moving, fixed, options)
		}, leaveToGC)
		if err != nil {
			return Report{}, err
		}
		if err := checkFit(source, target, fit); err != nil {
			return Report{}, fmt.Errorf("%s: wrong output: %w", timing.Name, err)
		}
		for axis, row := range fit.Transformation.Linear {
			timing.Transformation = append(timing.Transformation, [4]float64{row[0], row[1], row[2], fit.Transformation.Translation[axis]})
		}
		timing.Transformation = append(timing.Transformation, [4]float64{3: 1})
		report.Timings = append(report.Timings, timing)
	}
	return report, nil
}

// checkFit requires a good fit, whose transformation lays the source as near to the target as it says.
func checkFit(source, target *geom.Cloud, fit register.Result) error {
	const slack = 0.01
	switch {
	case fit.Thinned:
		return errors.New("the scans are too large for their fit to be checked; down-sample them first")
	case !fit.Converged:
		return errors.New("the fit is a poor one; give scans that voxcast align can lay together")
	}
	moving, oracle := returnsOf(source), newStrips(returnsOf(target))
	var inliers, squares float64
	var found []neighbor
	for row := range moving.Len() {
		p := fit.Transformation.Linear.Apply(moving.Point(row)).Add(fit.Transformation.Translation)
		if found = oracle.nearest(found, p, 1, fit.InlierRMSE*fit.InlierRMSE+1e-12); found[0].square <= fit.Distance*fit.Distance {
			inliers, squares = inliers+1, squares+found[0].square
		}
	}
	fitness, rmse := inliers/float64(moving.Len()), math.Sqrt(squares/inliers)
	if !(math.Abs(fitness-fit.Fitness) <= slack*fitness && math.Abs(rmse-fit.InlierRMSE) <= slack*(rmse+slack*fit.Distance)) {
		return fmt.Errorf("the fitness is %g and the inliers' RMSE %g, not %g and %g", fitness, rmse, fit.Fitness, fit.InlierRMSE)
	}
	return nil
}

// returnsOf leaves out the points of beams without a return.
func returnsOf(scan *geom.Cloud) *geom.Cloud {
	var xyz []float64
	for row := range scan.Len() {
		if p := scan.Point(row); p.IsFinite() && p != (geom.Vec3{}) {
			xyz = append(xyz, p[:]...)
		}
	}
	return geom.NewCloud(xyz)
}
