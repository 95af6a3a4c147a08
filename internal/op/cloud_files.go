package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/input"
)

// cloudFiles is an option that names a cloud as a file, a folder or a glob. Each job opens it for itself.
type cloudFiles struct{ paths []string }

func (c *cloudFiles) Load(_ context.Context, reader *input.Reader, text string) error {
	if reader.Given.Has(text) {
		c.paths = []string{text}
		return nil
	}
	paths, leftOut, err := input.Expand([]string{text}, input.Wanted{})
	c.paths, reader.Warnings = input.Distinct(paths), append(reader.Warnings, leftOut.Warnings()...)
	return err
}

func (*cloudFiles) files(text string) []string {
	var c cloudFiles
	_ = c.Load(context.Background(), new(input.Reader), text) // The step's own Load reports it.
	return c.paths
}

// checkOpens lets a batch fail before its first input, and not at each.
func (c *cloudFiles) checkOpens(job *Job) error {
	if c == nil || !job.IsFed || len(c.paths) == 0 {
		return nil
	}
	reader := job.Reader.Fork()
	_, err := reader.Join(context.Background(), input.Files(c.paths...), input.Want{Bare: true})
	return errors.Join(err, reader.Close())
}

// checkComparable refuses two surveys in degrees, or in different systems or units, and notes their unit.
func (j *Job) checkComparable(ctx context.Context, first, second *input.Item) error {
	if err := cmp.Or(first.CheckLengths(ctx), second.CheckLengths(ctx)); err != nil {
		return err
	}
	_, isInDoubt, err := crs.Common(first.Schema.Georeference, second.Schema.Georeference)
	if err != nil {
		return fmt.Errorf("%s and %s: %w", first.Name(), second.Name(), err)
	}
	if isInDoubt {
		j.Warnf("%s states its coordinate system or its unit of height in a way that cannot be compared with that of %s; they are taken to be the same", second.Name(), first.Name())
	}
	j.Reader.Unit = cmp.Or(first.Units(ctx).Horizontal, second.Units(ctx).Horizontal)
	return nil
}
