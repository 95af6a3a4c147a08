package workload

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/tensor"
)

func meshInput(mesh *geom.Mesh) []geom.NamedArray {
	return []geom.NamedArray{{Name: "vertices", Array: mesh.Vertices.Points}, {Name: "triangles", Array: geom.NewArray(mesh.Triangles, mesh.Len(), 3)}}
}

func (s torusSize) raySets() []geom.NamedArray {
	return []geom.NamedArray{{Name: "primary", Array: s.primaryRays()}, {Name: "random", Array: s.randomRays()}}
}

func (s torusSize) job() Job {
	mesh, points, raySets := Torus(s.around, s.across), s.latticePoints(), s.raySets()
	return Job{
		Input: slices.Concat(meshInput(mesh), []geom.NamedArray{{Name: "points", Array: points}}, raySets),
		run: func(ctx context.Context, dev *engine.Device) (Report, error) {
			return s.run(ctx, dev, mesh, raySets, points)
		},
	}
}

// raysJob leaves out signed distance, which takes most of the time on cpu.
func (s torusSize) raysJob() Job {
	mesh, raySets := Torus(s.around, s.across), s.raySets()
	return Job{append(meshInput(mesh), raySets...), func(ctx context.Context, dev *engine.Device) (Report, error) {
		return s.run(ctx, dev, mesh, raySets)
	}}
}

// run times the build, each set of rays, and signed distance on each lattice.
func (s torusSize) run(ctx context.Context, dev *engine.Device, mesh *geom.Mesh, raySets []geom.NamedArray, lattices ...geom.Array) (report Report, err error) {
	scene, build, err := measure(ctx, "build", func(ctx context.Context) (*raycast.Scene, error) {
		return raycast.NewScene(ctx, dev, mesh)
	}, (*raycast.Scene).Close)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, scene.Close()) }()
	build.Count, build.Unit = mesh.Len(), "triangles"
	report = Report{Triangles: mesh.Len(), Timings: []Timing{build}}

	judge := newTorusJudge(mesh, s)
	for _, rays := range raySets {
		hits, timing, err := timeRays(ctx, dev, scene, rays)
		if err != nil {
			return report, err
		}
		if timing.Outcome, err = judge.checkHits(rays.Data.([]float32), hits); err != nil {
			return report, fmt.Errorf("wrong %s hits: %w", rays.Name, err)
		}
		report.Timings = append(report.Timings, timing)
	}
	for _, points := range lattices {
		var previous []float32
		distances, timing, err := measure(ctx, "signed_distance", func(ctx context.Context) ([]float32, error) {
			return scene.SignedDistanceInto(ctx, previous, raycast.PointLattice(torusBox, [3]int(points.Shape)), raycast.SignOptions{})
		}, func(distances []float32) error {
			previous = distances
			clear(previous) // so that the check sees only what the last run wrote
			return nil
		})
		if err != nil {
			return report, err
		}
		if timing.Outcome, err = judge.checkDistances(points.Data.([]float32), distances); err != nil {
			return report, fmt.Errorf("wrong distances: %w", err)
		}
		timing.Count, timing.Unit = len(distances), "points"
		report.Timings = append(report.Timings, timing)
	}
	return report, nil
}

// timeRays is timeCast for rays that it first puts on the device.
func timeRays(ctx context.Context, dev *engine.Device, scene *raycast.Scene, rays geom.NamedArray) (_ *raycast.Hits, timing Timing, err error) {
	onDevice, err := tensor.From(ctx, dev, rays.Data.([]float32), rays.Shape...)
	if err != nil {
		return nil, timing, err
	}
	defer func() { err = errors.Join(err, onDevice.Close()) }()
	return timeCast(ctx, rays.Name, scene, raycast.FromTensor(onDevice))
}

// timeCast times a cast whose five outputs stay on the device, and then fetches them.
func timeCast(ctx context.Context, name string, scene *raycast.Scene, rays raycast.Rays) (*raycast.Hits, Timing, error) {
	resident, timing, err := measure(ctx, name, func(ctx context.Context) (*raycast.ResidentHits, error) {
		return scene.CastResident(ctx, rays, raycast.CastOptions{})
	}, (*raycast.ResidentHits).Close)
	if err != nil {
		return nil, timing, err
	}
	var hits raycast.Hits
	err = errors.Join(
		fetch(ctx, &hits.T, resident.T), fetch(ctx, &hits.GeometryIDs, resident.GeometryIDs), fetch(ctx, &hits.PrimitiveIDs, resident.PrimitiveIDs),
		fetch(ctx, &hits.PrimitiveUVs, resident.PrimitiveUVs), fetch(ctx, &hits.Normals, resident.Normals), resident.Close())
	timing.Count, timing.Unit = len(hits.T), "rays"
	return &hits, timing, err
}

func fetch[T tensor.Element](ctx context.Context, into *[]T, from *tensor.Array[T]) (err error) {
	*into, err = from.Read(ctx)
	return err
}
