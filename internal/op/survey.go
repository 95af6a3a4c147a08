package op

import (
	"context"

	"github.com/voxcast/voxcast/internal/input"
)

// survey is the value of a Data option that names a file, a folder or a glob, which each job opens for itself.
type survey struct{ paths []string }

func (s *survey) Load(_ context.Context, reader *input.Reader, text string) error {
	paths, leftOut, err := input.Expand([]string{text}, input.Wanted{})
	s.paths, reader.Warnings = input.Distinct(paths), append(reader.Warnings, leftOut.Warnings()...)
	return err
}

func (*survey) files(text string) []string {
	var s survey
	_ = s.Load(context.Background(), new(input.Reader), text) // The step's own Load reports it.
	return s.paths
}
