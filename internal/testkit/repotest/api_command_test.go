package repotest

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/internal/cli"
)

// addCommand gives a flag's type by the name that its help has for the value. The root's flags serve every command.
// What is hidden serves our own Python package alone.
func (s surface) addCommand(command *cobra.Command) {
	start := "command " + strings.TrimPrefix(command.CommandPath(), "voxcast ")
	s.add("%s", start)
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		value, _ := pflag.UnquoteUsage(flag)
		s.add("%s --%s %s", start, flag.Name, value)
		if flag.Shorthand != "" {
			s.add("%s --%s is -%s", start, flag.Name, flag.Shorthand)
		}
		// The devices on offer are this machine's.
		if complete, ok := command.GetFlagCompletionFunc(flag.Name); ok && value != "SPEC" {
			words, _ := complete(command, nil, "")
			for _, word := range words {
				s.add("%s --%s takes %s", start, flag.Name, word)
			}
		}
	})
	for _, child := range command.Commands() {
		if !child.Hidden {
			s.addCommand(child)
		}
	}
}

// addResult adds the keys that --json prints. A command's files are named after it.
func (s surface) addResult(node ast.Node, info *types.Info) {
	call, ok := node.(*ast.CallExpr)
	if !ok || !slices.Contains([]string{"(*internal/cli.app).report", "internal/op.report"}, calledName(call, info)) {
		return
	}
	if types.IsInterface(info.TypeOf(call.Args[0])) { // It passes on an operation's.
		return
	}
	file := strings.TrimSuffix(filepath.Base(positions.File(call.Pos()).Name()), ".go")
	command, _, _ := strings.Cut(file, "_")
	s.addJSON("result "+command+" ", info.TypeOf(call.Args[0]))
}

// A line of a batch's report is its own keys, and then those of the command.
func TestNoBatchedCommandHasAKeyOfTheReport(t *testing.T) {
	for _, command := range cli.Commands().Commands() {
		if command.Flags().Lookup("output") == nil { // A batch runs those that write one.
			continue
		}
		keys := resultKeys(command.Name())
		if len(keys) == 0 {
			t.Errorf("no result of %s was found", command.Name())
		}
		for _, own := range []string{"version", "input", "output", "status", "warnings", "error", "outdated"} {
			if keys[own] {
				t.Errorf("the result of %s has the key %q, which a batch's report would then hold twice", command.Name(), own)
			}
		}
	}
}
