// Package script writes the commands that make a viewer's layers without the viewer, for a user to paste into a shell.
package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/internal/run"
)

// Origin says where a layer came from, so that a command can get at the same data without the viewer.
// One with neither arguments nor a step is an upload, or data that a program handed over.
type Origin struct {
	// Arguments are what a command calls it: paths from the root, or the demo.
	Arguments []string
	Step      *Step
	// File is what a command calls it otherwise: the layer's label, unless it is set before the layer is announced.
	File string
	// Lines are those of a file that was typed into a form.
	Lines []string
}

// Step is the command `voxcast VERB INPUTS FLAGS -o FILE` that makes a layer of others. Those may be gone since.
type Step struct {
	Verb   string
	Inputs []*Origin
	Flags  []string
	Data   []DataFlag
	// Chains says that it can follow the step that makes its one input, with no file between them.
	Chains bool
}

// DataFlag is an option that names a file.
type DataFlag struct {
	Name   string
	Origin *Origin
}

// Script gathers the commands that lead to some layers.
type Script struct {
	typed    []*Origin
	commands [][]string
	// Reading are the flags for a step that reads the user's files.
	Reading []string
	// pathless names the files that the user has to provide.
	pathless []string
	seen     []*Origin
}

// Arguments returns what a later command calls the origins, each once, and adds the commands that make them.
func (s *Script) Arguments(origins ...*Origin) (words []string) {
	for i, o := range origins {
		if slices.Contains(origins[:i], o) {
			continue
		}
		if len(o.Arguments) > 0 {
			words = append(words, o.Arguments...)
			continue
		}
		// A path starts at the root or with a dot, so that none is taken for a flag.
		if words = append(words, "./"+o.File); slices.Contains(s.seen, o) {
			continue
		}
		switch s.seen = append(s.seen, o); {
		case o.Lines != nil:
			s.typed = append(s.typed, o)
		case o.Step == nil:
			s.pathless = append(s.pathless, o.File)
		default:
			chain := s.chain(o.Step)
			s.Add(chain[0], chain[1:], []string{"-o", "./" + o.File})
		}
	}
	return words
}

// chain returns the words of a step, after those of the steps that it can follow.
func (s *Script) chain(last *Step) (words []string) {
	if first := last.Inputs[0]; last.Chains && len(last.Inputs) == 1 && first.Step != nil {
		words = append(s.chain(first.Step), run.Then, last.Verb)
	} else {
		words = slices.Concat([]string{last.Verb}, s.Arguments(last.Inputs...), s.Reading)
	}
	for _, flag := range last.Data {
		file := flag.Origin
		if len(file.Arguments) > 1 { // An option takes one name.
			file = &Origin{File: fmt.Sprintf("joined-%d.npz", len(s.seen)), Step: &Step{Verb: "convert", Inputs: []*Origin{file}}}
		}
		words = append(words, flag.Name, s.Arguments(file)[0])
	}
	return append(words, last.Flags...)
}

// Add appends the command `voxcast VERB WORDS`.
func (s *Script) Add(verb string, words ...[]string) {
	s.commands = append(s.commands, append([]string{"voxcast", verb}, slices.Concat(words...)...))
}

// Line chains the commands for a system's shell.
func (s *Script) Line(system string) string {
	var lines []string
	for _, file := range s.typed {
		lines = append(lines, writingLine(file, system))
	}
	for _, words := range s.commands {
		lines = append(lines, Quote(words, system))
	}
	if system == "windows" {
		return strings.Join(lines, "; ")
	}
	return strings.Join(lines, " && ")
}

// writingLine makes a file that was typed.
func writingLine(file *Origin, system string) string {
	if system == "windows" {
		return "New-Item -Force " + Quote([]string{"./" + file.File, "-Value", strings.Join(file.Lines, "\n")}, system)
	}
	return Quote(append([]string{"printf", `%s\n`}, file.Lines...), system) + " > " + Quote([]string{"./" + file.File}, system)
}

// Note tells the user which files the commands expect in the current folder. It is empty if there are none.
func (s *Script) Note() string {
	if len(s.pathless) == 0 {
		return ""
	}
	return "Run it in the folder that holds " + strings.Join(s.pathless, ", ") + "."
}
