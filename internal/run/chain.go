// Package run runs operations: it checks a chain of them, chooses and opens the device, and hands each step's result
// to the next.
package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
)

// Then is the word between the steps of a chain.
const Then = "then"

// Chain is one step or more. The first names the input, and the last the output.
type Chain []*op.Step

// StepError is the fault of one of several steps.
type StepError struct {
	// Index counts from 0.
	Index int
	Name  string
	Err   error
}

func (e *StepError) Error() string { return fmt.Sprintf("step %d (%s): %v", e.Index+1, e.Name, e.Err) }
func (e *StepError) Unwrap() error { return e.Err }

// Blame names the step in an error, unless it is the only one.
func (c Chain) Blame(index int, err error) error {
	if err == nil || len(c) == 1 {
		return err
	}
	return &StepError{index, c[index].Name, err}
}

// Last returns the step that writes the output.
func (c Chain) Last() *op.Step { return c[len(c)-1] }

// IsOnHost reports whether no step has any use for a GPU.
func (c Chain) IsOnHost() bool {
	return !slices.ContainsFunc(c, func(step *op.Step) bool { return !step.OnHost })
}

// NeedingGPU returns the first step that cpu cannot do, or nil.
func (c Chain) NeedingGPU() *op.Step {
	if at := slices.IndexFunc(c, func(step *op.Step) bool { return step.NeedsGPU }); at >= 0 {
		return c[at]
	}
	return nil
}

// Words returns what the user asked for. Batches store a digest of it, so its form must not change.
func (c Chain) Words() []string {
	words := c[0].Words()
	for _, step := range c[1:] {
		words = append(append(words, Then), step.Words()...)
	}
	return words
}

// Expand replaces the folders and globs among the steps' arguments by their files.
func (c Chain) Expand() error {
	for i, step := range c {
		if err := step.Expand(); err != nil {
			return c.Blame(i, err)
		}
	}
	return nil
}

// Files returns all that the steps name to be read, but for the input of one whose arguments are something else.
func (c Chain) Files() (paths []string) {
	for _, step := range c {
		paths = slices.Concat(paths, step.Arguments, step.DataFiles())
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == input.Demo })
}

// Check refuses steps that lack something or do not fit together. It looks at no file.
// IsFed says that a batch gives the input and the output.
func (c Chain) Check(isFed bool) error {
	for i, step := range c {
		if err := cmp.Or(c.checkInput(i, isFed), step.CheckRequired(), c.checkOutput(i, isFed)); err != nil {
			return c.Blame(i, err)
		}
	}
	_, _, err := c.kinds(op.Cloud | op.Mesh | op.Grid | op.Volume)
	return err
}

func (c Chain) checkInput(index int, isFed bool) error {
	switch step := c[index]; {
	case index == 0 && !isFed:
		return step.CheckArguments()
	case index > 0 && step.InputOption == "" && !step.AddsArguments && len(step.Arguments) > 0:
		return op.Usagef("only the first step names an input, and %s takes what %s gives; leave out %s", step.Name, c[index-1].Name, step.Arguments[0])
	default:
		return step.CheckFed()
	}
}

func (c Chain) checkOutput(index int, isFed bool) error {
	switch step := c[index]; {
	case isFed && step.Output != "":
		return op.Usagef("batch names the outputs itself; leave out -o, and give --out and --ext before the --")
	case index < len(c)-1 && step.Output != "":
		return op.Usagef("only the last step writes; move -o %s to the end, or run the steps as two commands", step.Output)
	case index == len(c)-1 && !isFed:
		return step.CheckOutput()
	}
	return nil
}

// kinds returns what each step may get and what the last may give, if the input is of one of the given kinds.
func (c Chain) kinds(given op.Kind) (taken []op.Kind, result op.Kind, err error) {
	for i, step := range c {
		kinds := step.Accepts(given)
		if kinds == 0 && i > 0 {
			return nil, 0, c.Blame(i, op.Usagef("%s takes %s, but %s gives %s", step.Name, kindWords(step.Takes), c[i-1].Name, kindWords(given)))
		}
		taken, given = append(taken, kinds), step.Options.Gives(kinds)
	}
	return taken, given, nil
}

// Gives returns the kinds that the result may be of.
func (c Chain) Gives() op.Kind {
	_, result, _ := c.kinds(op.Cloud | op.Mesh | op.Grid | op.Volume)
	return result
}

func kindWords(kinds op.Kind) string {
	var words []string
	for bit, word := range []string{"a cloud", "a mesh", "a voxel grid", "a fused volume", "arrays", "a picture", "a raster"} {
		if kinds&(1<<bit) != 0 {
			words = append(words, word)
		}
	}
	return cmp.Or(strings.Join(words, " or "), "nothing to go on with")
}
