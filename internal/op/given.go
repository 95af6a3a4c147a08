package op

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/shader"
)

// Returns says in what form the last step gives its result to the caller, if it has no output to write.
type Returns int

const (
	// Nothing is returned to a command.
	Nothing Returns = iota
	// Value is what a further step would get.
	Value
	// Archive is what a .npz would get.
	Archive
)

// Lend gives a step data that is in no file, as input.Given takes it. It returns the name that stands for the data
// among the step's arguments, or as the text of an option. Messages use that name, so words should say what the caller
// calls the data, and differ within a chain.
func (s *Step) Lend(words string, data any) (name string) {
	name = "<" + words + ">"
	s.Lent.Add(name, data)
	return name
}

// TakesData reports whether a name from Step.Lend can be the option's text.
func (s *Step) TakesData(option Option) bool { return option.isData() || option.Name == s.InputOption }

// givesArchive reports whether the result has the form of a .npz.
func (s *Step) givesArchive() bool {
	return s.Returns == Archive || strings.HasSuffix(strings.ToLower(s.Output), ".npz")
}

// blameLent makes a UsageError of a fault in opening lent data, since that is in the caller's hands and not in a file.
func (j *Job) blameLent(err error) error {
	if err == nil || errors.As(err, new(UsageError)) || errors.As(err, new(*shader.Error)) || slices.ContainsFunc(notOfUsage, func(kind error) bool { return errors.Is(err, kind) }) {
		return err
	}
	lent := j.Reader.Given
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(lent.InMemory)), maps.Keys(lent.Values)) {
		if strings.Contains(err.Error(), name) {
			return UsageError{err}
		}
	}
	return err
}

var notOfUsage = []error{context.Canceled, context.DeadlineExceeded, engine.ErrTooLarge, engine.ErrDeviceLost, engine.ErrClosed}
