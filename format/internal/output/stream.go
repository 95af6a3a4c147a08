package output

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// surveyRows are looked at between two checks of the context.
const surveyRows = 1 << 18

// ErrChanged reports a source that broke its word.
var ErrChanged = errors.New("the points are not those that were counted or read before; start again once their source is complete")

// Stream is one cloud on its way into one file.
type Stream struct {
	Source geom.Source
	// Mesh is set if the source is its vertices.
	Mesh    *geom.Mesh
	Planner Planner

	// Schema is set by Write and Survey, and so are the plan's Lost and Warnings and, by Write alone, the number of Rows written.
	Schema         *geom.Cloud
	Lost, Warnings []string
	Rows           int
	// SourceFailure is the error, if it came from the source and not from the file.
	SourceFailure error

	len int
}

// lenOf asks a source for its length, or gives -1. That must not be done in the middle of a pass.
func lenOf(src geom.Source) int {
	if counted, ok := src.(interface{ Len() int }); ok {
		return counted.Len()
	}
	return -1
}

// Write makes one pass, with the plan that the first points suggest. Only if a value does not fit that does it
// survey them all, and start again.
func (s *Stream) Write(ctx context.Context, path string) error {
	s.len = lenOf(s.Source)
	err := Create(ctx, path, func(f *File) error { return s.fill(f, s.Source, s.guess) })
	if errors.Is(err, errPartlyColored) {
		s.Source = blackened{s.Source}
		return s.Write(ctx, path)
	}
	if !errors.Is(err, record.ErrMisfit) {
		return err
	}
	plan, err := s.Survey(ctx)
	if err != nil {
		return err
	}
	src := s.Source
	if plan.FiniteOnly {
		src = finitePoints{src}
	}
	err = Create(ctx, path, func(f *File) error {
		return s.fill(f, src, func(first *geom.Cloud) (*Plan, error) {
			if !record.AreAlike(first, s.Schema) {
				return nil, ErrChanged
			}
			return plan, nil
		})
	})
	if errors.Is(err, record.ErrMisfit) {
		return ErrChanged
	}
	return err
}

func (s *Stream) guess(first *geom.Cloud) (*Plan, error) {
	if first.PartlyColored {
		return nil, errPartlyColored
	}
	s.Schema = record.Make(first, 0)
	return s.plan(false, func(look func(*geom.Cloud)) error {
		look(first)
		return nil
	})
}

// Survey makes the plan that fits all values. The Schema must be known.
func (s *Stream) Survey(ctx context.Context) (*Plan, error) {
	if s.Schema.PartlyColored {
		s.Source = blackened{s.Source}
	}
	s.len = lenOf(s.Source)
	return s.plan(true, func(look func(*geom.Cloud)) error {
		for piece, err := range record.CheckedPieces(ctx, s.Source) {
			if err != nil {
				s.SourceFailure = err
				return err
			}
			if !record.AreAlike(piece, s.Schema) {
				return ErrChanged
			}
			for row := 0; row < piece.Len() && ctx.Err() == nil; row += surveyRows {
				look(record.Cut(piece, row, min(piece.Len(), row+surveyRows)))
			}
			if ctx.Err() != nil {
				break
			}
		}
		return ctx.Err()
	})
}

func (s *Stream) plan(complete bool, values func(look func(*geom.Cloud)) error) (*Plan, error) {
	plan, err := s.Planner(Input{Schema: s.Schema, Len: s.len, Mesh: s.Mesh, Values: values, Complete: complete})
	if err == nil {
		s.Lost, s.Warnings = plan.Lost, plan.Warnings
	}
	return plan, err
}

func (s *Stream) fill(f *File, src geom.Source, planFor func(first *geom.Cloud) (*Plan, error)) error {
	var plan *Plan
	var own error
	defer func() {
		if plan != nil && plan.Close != nil {
			plan.Close()
		}
	}()
	s.Rows = 0
	err := record.Records(f.ctx, src, func(first *geom.Cloud) (*record.Layout, error) {
		if plan, own = planFor(first); own != nil {
			return nil, own
		}
		if plan.Head != nil {
			f.end = int64(len(plan.Head(0)))
		}
		return plan.Layout, nil
	}, func(records []byte) error {
		s.Rows += len(records) / plan.Layout.Stride
		own = plan.add(f, records)
		return own
	})
	switch {
	case own != nil:
		return own
	case err == nil:
		return plan.complete(f, s.Rows)
	case !errors.Is(err, record.ErrMisfit):
		s.SourceFailure = err
	}
	return err
}

func (p *Plan) add(f *File, records []byte) error {
	if p.Missing != nil {
		if err := p.Missing.replace(records, p.Layout.Stride); err != nil {
			return err
		}
	}
	write := func() error {
		if p.Append != nil {
			return p.Append(f, records)
		}
		return f.Append(records)
	}
	if p.Look == nil {
		return write()
	}
	return parallel.Both(write, func() error {
		p.Look(records)
		return nil
	})
}

func (p *Plan) complete(f *File, rows int) error {
	if p.Misfit != nil && p.Misfit() {
		return record.ErrMisfit
	}
	if p.Finish != nil {
		if err := p.Finish(f, rows); err != nil {
			return err
		}
	}
	if p.Head == nil {
		return f.ctx.Err()
	}
	return f.Put(p.Head(rows), 0)
}
