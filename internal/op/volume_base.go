package op

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/internal/input"
)

// volumeBase is the value of --base: a level, or else the files of a survey, which each job opens for itself.
type volumeBase struct {
	level float64
	cloudFiles
}

func (b *volumeBase) Load(ctx context.Context, reader *input.Reader, text string) error {
	if level, err := parseFinite(text); err == nil {
		if b.level = level; exists(text) {
			reader.Warnf("--base %s is taken as a height; write ./%[1]s for the survey of that name", text)
		}
		return nil
	}
	switch err := b.cloudFiles.Load(ctx, reader, text); {
	case err == nil && b.paths[0] == text && text != input.Demo && !reader.Given.Has(text) && !exists(text):
		return fmt.Errorf("--base %s is neither a number nor a file; give a height such as 102.5, or another survey", text)
	case err != nil:
		return fmt.Errorf("--base: %w", err)
	}
	return nil
}

func (*volumeBase) files(text string) []string {
	var base volumeBase
	_ = base.Load(context.Background(), new(input.Reader), text) // The step's own Load reports it.
	return base.paths
}
