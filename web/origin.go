package web

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// origin says where a layer came from, so that a command can get at the same data without the viewer.
// One with neither arguments nor a step is an upload, or data that a program handed over.
type origin struct {
	// arguments are what a command calls it: paths from the root, or the demo.
	arguments []string
	step      *step
	// file is what a command calls it otherwise: the layer's label, unless it is set before the layer is announced.
	file string
}

// step is the command `voxcast VERB INPUTS FLAGS -o FILE` that makes a layer of others. Those may be gone since.
type step struct {
	verb   string
	inputs []*origin
	flags  []string
}

// script gathers the commands that lead to some layers.
type script struct {
	commands [][]string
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
		if s.seen = append(s.seen, o); o.step == nil {
			s.pathless = append(s.pathless, o.file)
			continue
		}
		inputs := s.arguments(o.step.inputs...)
		s.add(o.step.verb, inputs, o.step.flags, []string{"-o", "./" + o.file})
	}
	return words
}

func (s *script) add(verb string, words ...[]string) {
	s.commands = append(s.commands, append([]string{"voxcast", verb}, slices.Concat(words...)...))
}

// line chains the commands for a system's shell.
func (s *script) line(system string) string {
	lines, then := make([]string, len(s.commands)), " && "
	for i, words := range s.commands {
		lines[i] = shellLine(words, system)
	}
	if system == "windows" {
		then = "; "
	}
	return strings.Join(lines, then)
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
