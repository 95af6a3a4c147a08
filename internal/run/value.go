package run

import (
	"context"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
)

// onHost returns a step's value in a form that outlives the task.
func onHost(ctx context.Context, job *op.Job, value any) (any, error) {
	if points, isCloud := value.(geom.Source); isCloud && job.StoreCloud != nil {
		return job.StoreCloud(ctx, points)
	}
	switch value := value.(type) {
	case op.Kept, *geom.Cloud:
		return value, nil
	case *cloud.Cloud:
		return value.Read(ctx)
	case *format.File:
		return value.Cloud(ctx)
	case geom.Source:
		_, points, err := job.Reader.Cloud(ctx, input.Entry{Name: "the result of " + job.Name, Value: value}, input.Want{AnyDims: true})
		return points, err
	case record.ArrayStream:
		return gather(ctx, value, opaque.Unwrap(job.Device).HostMemory)
	}
	return value, nil
}

// warnOfOmitted names what a writer would count as lost.
func warnOfOmitted(job *op.Job, value any) {
	if mesh, isMesh := value.(*geom.Mesh); isMesh {
		value = &mesh.Vertices
	}
	if points, isCloud := value.(*geom.Cloud); isCloud && len(points.Omitted) > 0 {
		job.Warnf("the result is without %s", strings.Join(points.Omitted, "; "))
	}
}

func gather(ctx context.Context, stream record.ArrayStream, budget int64) ([]geom.NamedArray, error) {
	arrays, counts := slices.Clone(stream.Arrays), make([]int, len(stream.Arrays))
	need := memory.Need{Each: 1, What: "bytes of the result", Remedy: memory.Say("write it to a file")}
	for i, a := range arrays {
		counts[i] = record.Width(append([]int{1}, a.Shape...))
		need.Count += counts[i] * record.ElementType(a.Data).Size()
	}
	if err := need.Check(budget); err != nil {
		return nil, err
	}
	unfilled := make([][]byte, len(arrays))
	for i, a := range arrays {
		arrays[i].Data = record.ElementType(a.Data).Make(counts[i])
		unfilled[i] = record.Bytes(arrays[i].Data)
	}
	return arrays, stream.Fill(ctx, func(values ...any) error {
		for i, next := range values {
			unfilled[i] = unfilled[i][copy(unfilled[i], record.Bytes(next)):]
		}
		return nil
	})
}
