package calls

import (
	"fmt"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
)

// verbs are the steps that run as operations do, but are in no table.
var verbs = map[string]*op.Operation{Read: op.ReadFiles, Write: op.WriteFile, Scene: op.BuildScene, Index: op.BuildIndex}

// chainOf is what the command line makes of its words. Handled is what a handle in the call stands for.
func chainOf(call Call, handled op.Kept) (chain run.Chain, err error) {
	for _, given := range call.Steps {
		operation := op.Lookup(given.Name)
		if operation == nil && len(call.Steps) == 1 {
			operation = verbs[given.Name]
		}
		if operation == nil {
			return nil, op.Usagef("a chain cannot run %q, which is not an operation", given.Name)
		}
		chain = append(chain, operation.NewStep())
	}
	for i, step := range chain {
		filler := filler{Step: step, handled: handled}
		if i > 0 {
			filler.suffix = fmt.Sprint(" of step ", i+1)
		}
		if err := filler.fill(call.Steps[i]); err != nil {
			return nil, chain.Blame(i, err)
		}
	}
	if last := chain.Last(); last.Output == "" && last.Operation != op.WriteFile {
		last.Returns = op.Archive
	}
	return chain, parseInto(&chain[0].CRS, "crs", call.CRS, input.ParseSystem)
}

type filler struct {
	*op.Step
	handled op.Kept
	// suffix tells the step's data from that of the others.
	suffix string
}

func (f filler) fill(given Step) error {
	if err := f.addInputs(given.Inputs); err != nil {
		return err
	}
	options, done := f.Flags(), map[string]bool{}
	for i, option := range given.Options {
		at := slices.IndexFunc(options, func(o op.Option) bool { return o.Name == option.Name })
		if at < 0 {
			return op.Usagef("%s has no option --%s", f.Name, option.Name)
		}
		words := option.Name
		switch {
		case option.isText() && options[at].IsSource(option.Text):
			option.Text = f.Lend(words+f.suffix, option.Text)
		case option.isText():
		case !f.TakesData(options[at]):
			return op.Usagef("--%s of %s takes no arrays; give it as the command takes it", option.Name, f.Name)
		case options[at].IsList():
			words += fmt.Sprint(" ", 1+len(named(given.Options[:i], option.Name)))
		case done[option.Name]:
			continue
		default: // A list, such as one of polygons, is one value.
			done[option.Name], option.Arrays = true, nil
			for _, part := range named(given.Options, option.Name) {
				option.Arrays = append(option.Arrays, part.Arrays...)
			}
		}
		text, err := f.textOf(words, option.Value)
		if err != nil {
			return err
		}
		if err := f.Set(option.Name, text); err != nil {
			return op.Usagef("--%s %s: %w", option.Name, text, err)
		}
	}
	return f.TakeLastArgument()
}

func named(options []Option, name string) []Option {
	return slices.DeleteFunc(slices.Clone(options), func(o Option) bool { return o.Name != name })
}

func (v Value) isText() bool { return len(v.Arrays) == 0 && v.Handle == 0 }

func (f filler) addInputs(inputs []Value) error {
	for i, value := range inputs {
		words := "input"
		if len(inputs) > 1 {
			words = fmt.Sprint("input ", i+1)
		}
		text, err := f.textOf(words, value)
		if err != nil {
			return err
		}
		if text == "" {
			return op.Usagef("%s is an empty name; give a path", words)
		}
		f.Arguments = append(f.Arguments, text)
	}
	return nil
}

// textOf returns a value's text, or the name under which it is lent to the step.
func (f filler) textOf(words string, value Value) (string, error) {
	switch words += f.suffix; {
	case len(value.Arrays) > 0:
		return f.Lend(words, value.Arrays), check(words, value.Arrays)
	case value.Handle != 0:
		return f.Lend(words, f.handled), nil
	}
	return value.Text, nil
}

func check(words string, arrays []geom.NamedArray) error {
	for _, a := range arrays {
		if err := a.Validate(); err != nil {
			return op.Usagef("<%s>: %w", strings.TrimSpace(words+" "+a.Name), err)
		}
	}
	return nil
}
