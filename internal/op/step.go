package op

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

// Step is an operation with its options and files: a command, or one link of a chain.
type Step struct {
	*Operation
	Options   Options
	Arguments []string
	// LeftOut are the other files in the folders and globs that Expand has replaced.
	LeftOut input.LeftOut
	// Output is empty if there is none.
	Output string
	// BinColumns is the number of values in each point of a .bin file, or 0.
	BinColumns int
	// CRS is that of format.Options. The first step's holds for a whole chain.
	CRS string
	// Given are the options that were set, as the user wrote them.
	Given []Setting
	// Lent is the data from Lend, which clones share.
	Lent input.Given
	// Returns is for a last step without an Output.
	Returns Returns
	// StoreCloud, if set, says where a cloud that the step returns is kept. Otherwise it is read into memory.
	StoreCloud func(context.Context, geom.Source) (any, error)
}

// Setting is an option as text.
type Setting struct{ Name, Text string }

// NewStep returns the operation with its defaults.
func (o *Operation) NewStep() *Step { return Step{Operation: o, Options: o.Defaults}.Clone() }

// Clone returns a step that can be run, or set further, without a change to this one.
func (s Step) Clone() *Step {
	options := reflect.New(reflect.TypeOf(s.Options).Elem())
	options.Elem().Set(reflect.ValueOf(s.Options).Elem())
	s.Options, s.Given = options.Interface().(Options), slices.Clone(s.Given)
	return &s
}

// Flags returns the step's options, with the output and the columns where it takes them.
func (s *Step) Flags() []Option {
	options := optionsOf(reflect.ValueOf(s.Options).Elem())
	for i, option := range options {
		if help := s.Help[option.Name]; help != "" {
			options[i] = option.withHelp(help)
		}
	}
	if help := s.Operation.Output; help != "" {
		options = append(options, Option{Name: "output", field: reflect.ValueOf((*Path)(&s.Output)).Elem()}.withHelp(help))
	}
	if s.Takes != Grid {
		options = append(options, Option{Name: "columns", field: reflect.ValueOf((*Columns)(&s.BinColumns)).Elem()}.withHelp(ColumnsHelp))
	}
	return options
}

// Set fills an option from text. Its error says what to give instead, and leaves naming the option to the caller.
func (s *Step) Set(name, text string) error {
	for _, option := range s.Flags() {
		if option.Name == name {
			s.Given = append(s.Given, Setting{name, text})
			return option.set(option.field, strings.TrimSpace(text))
		}
	}
	return fmt.Errorf("%s has no such option", s.Name)
}

// last returns the text that an option was given last.
func (s *Step) last(name string) (text string, isGiven bool) {
	for _, setting := range slices.Backward(s.Given) {
		if setting.Name == name {
			return strings.TrimSpace(setting.Text), true
		}
	}
	return "", false
}

// sorted is Given by name, so that the order of the flags does not matter.
func (s *Step) sorted() []Setting {
	return slices.SortedStableFunc(slices.Values(s.Given), func(a, b Setting) int { return strings.Compare(a.Name, b.Name) })
}

// Words returns what the user asked for, without any default. Batches store a digest of it, so its form must not change.
func (s *Step) Words() []string {
	words := append([]string{s.Name}, s.Arguments...)
	for _, setting := range s.sorted() {
		words = append(words, "--"+setting.Name+"="+setting.Text)
	}
	return words
}

// DataFiles returns the files that fill its Data options, in the order of Words.
func (s *Step) DataFiles() (paths []string) {
	options := s.Flags()
	for _, setting := range s.sorted() {
		data := options[slices.IndexFunc(options, func(o Option) bool { return o.Name == setting.Name })].data()
		if len(data) > 0 && !s.Lent.Has(setting.Text) {
			paths = append(paths, data[0].files(strings.TrimSpace(setting.Text))...)
		}
	}
	return paths
}

// Load fills the Data options that are not filled yet.
func (s *Step) Load(ctx context.Context, reader *input.Reader) error {
	for _, option := range s.Flags() {
		for _, data := range option.data() {
			if err := data.load(ctx, reader); err != nil {
				return err
			}
		}
	}
	return nil
}

// TakeLastArgument sets the operation's LastArgument from the arguments, unless it was given as a flag.
func (s *Step) TakeLastArgument() error {
	count := len(s.Arguments)
	if _, isGiven := s.last(s.LastArgument); s.LastArgument == "" || isGiven || count == 0 {
		return nil
	}
	if count > 2 {
		return Usagef("%s takes %s, but has %d names; give tiles as a folder or as a glob in quotes, and put -o before an output", s.Name, s.InputWords, count)
	}
	last := s.Arguments[count-1]
	s.Arguments = s.Arguments[:count-1]
	return s.Set(s.LastArgument, last)
}

// CheckArguments reports a step that should name its own input, and names none.
func (s *Step) CheckArguments() error {
	if s.InputOption == "" && len(s.Arguments) == 0 {
		return Usagef("%s needs %s", s.Name, cmp.Or(s.InputWords, "a file to read"))
	}
	return nil
}

// CheckOutput reports a last step that lacks the output that it needs.
func (s *Step) CheckOutput() error {
	switch arguments := s.Arguments; {
	case !s.NeedsOutput || s.Output != "" || s.Returns != Nothing:
		return nil
	case len(arguments) > 1:
		return Usagef("%s needs an output, and %s is taken as an input; put -o before the output", s.Name, arguments[len(arguments)-1])
	}
	return Usagef("%s needs an output; add -o FILE", s.Name)
}

// CheckRequired reports an option that the step cannot do without.
func (s *Step) CheckRequired() error {
	for _, option := range s.Flags() {
		if option.Required && option.field.IsZero() {
			return Usagef("%s needs --%s %s", s.Name, option.Name, option.Value)
		}
	}
	return nil
}

// Expand replaces the folders and globs among the arguments by their files.
func (s *Step) Expand() error {
	if len(s.Arguments) > 0 && !slices.ContainsFunc(s.Arguments, func(name string) bool { return !s.Lent.Has(name) }) {
		return nil
	}
	if whole := strings.Join(s.Arguments, " "); len(s.Arguments) > 1 && exists(whole) && !exists(s.Arguments[0]) {
		return Usagef("%q is taken for %d files; put quotes around a name with spaces", whole, len(s.Arguments))
	}
	paths, leftOut, err := input.Expand(s.Arguments, input.Wanted{Extensions: s.Extensions, OrClouds: s.OrClouds, Except: s.DataFiles()})
	if err == nil {
		s.Arguments, s.LeftOut = paths, leftOut
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Paths returns the files that the step names as its input.
func (s *Step) Paths() []string {
	switch path, isGiven := s.last(s.InputOption); {
	case isGiven:
		return []string{path}
	case s.InputOption != "":
		return nil
	case s.Inputs == Joined:
		return input.Distinct(s.Arguments)
	}
	return s.Arguments
}

// CheckFed reports a step whose own files clash with the input that a batch or an earlier step gives it.
func (s *Step) CheckFed() error {
	if _, isGiven := s.last(s.InputOption); isGiven {
		return Usagef("the input that %s is given is its --%s; leave that flag out", s.Name, s.InputOption)
	}
	return nil
}
