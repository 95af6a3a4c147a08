package web

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/internal/run"
)

// origin says where a layer came from, so that a command can get at the same data without the viewer.
// One with neither arguments nor a step is an upload, or data that a program handed over.
type origin struct {
	// arguments are what a command calls it: paths from the root, or the demo.
	arguments []string
	step      *step
	// file is what a command calls it otherwise: the layer's label, unless it is set before the layer is announced.
	file string
	// lines are those of a file that was typed into a form.
	lines []string
}

// step is the command `voxcast VERB INPUTS FLAGS -o FILE` that makes a layer of others. Those may be gone since.
type step struct {
	verb   string
	inputs []*origin
	flags  []string
	data   []dataFlag
	// chains says that it can follow the step that makes its one input, with no file between them.
	chains bool
}

// dataFlag is an option that names a file.
type dataFlag struct {
	name   string
	origin *origin
}

// script gathers the commands that lead to some layers.
type script struct {
	typed    []*origin
	commands [][]string
	// reading are the flags for a step that reads the user's files.
	reading []string
	// pathless names the files that the user has to provide.
	pathless []string
	seen     []*origin
}

// arguments returns what a later command calls the origins, each once, and adds the commands that make them.
func (s *script) arguments(origins ...*origin) (words []string) {
	for i, o := range origins {
		if slices.Contains(origins[:i], o) {
			continue
		}
		if len(o.arguments) > 0 {
			words = append(words, o.arguments...)
			continue
		}
		// A path starts at the root or with a dot, so that none is taken for a flag.
		if words = append(words, "./"+o.file); slices.Contains(s.seen, o) {
			continue
		}
		switch s.seen = append(s.seen, o); {
		case o.lines != nil:
			s.typed = append(s.typed, o)
		case o.step == nil:
			s.pathless = append(s.pathless, o.file)
		default:
			chain := s.chain(o.step)
			s.add(chain[0], chain[1:], []string{"-o", "./" + o.file})
		}
	}
	return words
}

// chain returns the words of a step, after those of the steps that it can follow.
func (s *script) chain(last *step) (words []string) {
	if first := last.inputs[0]; last.chains && len(last.inputs) == 1 && first.step != nil {
		words = append(s.chain(first.step), run.Then, last.verb)
	} else {
		words = slices.Concat([]string{last.verb}, s.arguments(last.inputs...), s.reading)
	}
	for _, flag := range last.data {
		file := flag.origin
		if len(file.arguments) > 1 { // An option takes one name.
			file = &origin{file: fmt.Sprintf("joined-%d.npz", len(s.seen)), step: &step{verb: "convert", inputs: []*origin{file}}}
		}
		words = append(words, flag.name, s.arguments(file)[0])
	}
	return append(words, last.flags...)
}

func (s *script) add(verb string, words ...[]string) {
	s.commands = append(s.commands, append([]string{"voxcast", verb}, slices.Concat(words...)...))
}

// line chains the commands for a system's shell.
func (s *script) line(system string) string {
	var lines []string
	for _, file := range s.typed {
		lines = append(lines, writingLine(file, system))
	}
	for _, words := range s.commands {
		lines = append(lines, shellLine(words, system))
	}
	if system == "windows" {
		return strings.Join(lines, "; ")
	}
	return strings.Join(lines, " && ")
}

// writingLine makes a file that was typed.
func writingLine(file *origin, system string) string {
	if system == "windows" {
		return "New-Item -Force " + shellLine([]string{"./" + file.file, "-Value", strings.Join(file.lines, "\n")}, system)
	}
	return shellLine(append([]string{"printf", `%s\n`}, file.lines...), system) + " > " + shellLine([]string{"./" + file.file}, system)
}

func (s *script) note() string {
	if len(s.pathless) == 0 {
		return ""
	}
	return "Run it in the folder that holds " + strings.Join(s.pathless, ", ") + "."
}

// identify makes a new layer's identity, or mends a restored one's, so that it is none of the others'.
func identify(own identity, from *source, others []identity) identity {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", from.name, from.origin.arguments, from.bytes))
	key, extension := fmt.Sprintf("%x", digest[:6]), filepath.Ext(from.name)
	own.key, own.label = cmp.Or(own.key, key), cmp.Or(own.label, from.name)
	for n := 2; slices.ContainsFunc(others, func(other identity) bool { return other.key == own.key }); n++ {
		own.key = fmt.Sprintf("%s-%d", key, n)
	}
	for n := 2; slices.ContainsFunc(others, func(other identity) bool { return other.label == own.label }); n++ {
		own.label = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(from.name, extension), n, extension)
	}
	return own
}
