package op

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

// distancePoints is the value of --points: an array of shape [...,3], or else the files of a cloud.
type distancePoints struct {
	array geom.Array
	cloudFiles
}

// Load keeps an array's leading shape, which a cloud cannot.
func (p *distancePoints) Load(ctx context.Context, reader *input.Reader, text string) error {
	_, isBare := reader.Given.Bare(text)
	if err := p.cloudFiles.Load(ctx, reader, text); err != nil || len(p.paths) > 1 || !isBare && !input.HasExtension(p.paths[0], ".npy") {
		return err
	}
	array, err := reader.Given.ReadArray(ctx, p.paths[0])
	if err != nil {
		return nil //nolint:nilerr // It may be a cloud with named fields, or a large one. Opening it as one reports any fault.
	}
	if err = checkRows(text, array, "points", 3, "x, y and z"); err == nil {
		p.array = array
	} else if len(array.Shape) == 2 && array.Shape[1] == 3 { // As a cloud, [N,3] may be whole numbers too.
		return nil
	}
	return err
}

func (o *distanceOptions) Prepare(job *Job) error {
	if given := o.Points.Value; given != nil && given.array.Data == nil {
		return given.checkOpens(job)
	}
	return nil
}

// asksInput reports whether the points are what a batch or an earlier step gives, and the arguments alone are the scene.
func (o *distanceOptions) asksInput(job *Job) bool {
	return job.IsFed && len(job.Arguments) > 0 && !o.Points.IsGiven() && o.Lattice == latticeOptions{}
}

// openPoints sets the item that asks, and the shape of its answers if that is not [N].
func (o *distanceOptions) openPoints(ctx context.Context, job *Job, bare bool) (err error) {
	entries := job.Entries[:1]
	if given := o.Points.Value; given != nil {
		if entries = input.Files(given.paths...); given.array.Data != nil {
			o.shape = slices.Clip(given.array.Shape[:len(given.array.Shape)-1])
			entries[0].Value = &geom.Cloud{Points: geom.Array{Shape: []int{product(o.shape), 3}, Data: given.array.Data}}
		}
	}
	o.asking, err = job.Reader.Join(ctx, entries, input.Want{Kinds: Cloud, Bare: bare})
	return err
}

func (o *distanceOptions) shapeOf(points int) []int {
	if o.shape != nil {
		return o.shape
	}
	return []int{points}
}
