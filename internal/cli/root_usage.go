package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/internal/op"
)

func noArguments(command *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes only flags, but got %q", command.Name(), args[0])
	}
	return nil
}

// noCommand refuses a word that is none of a command's own. Cobra's message takes several lines.
func noCommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if similar := parent.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("there is no command %q; did you mean %s?", args[0], strings.Join(similar, " or "))
	}
	return fmt.Errorf("there is no command %q", args[0])
}

func showHelp(command *cobra.Command, _ []string) error { return command.Help() }

// addCobraCommands adds help and completion. As they come, they answer an unknown word with help and success.
func addCobraCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Args = func(_ *cobra.Command, args []string) error {
				found, rest, err := root.Find(args)
				if found == root {
					return noCommand(root, rest)
				}
				return err
			}
		case "completion":
			command.Args, command.RunE = noCommand, showHelp
		}
	}
}

// explainFlagError knows the two slips that pflag takes for a run of one-letter flags.
func explainFlagError(flags *pflag.FlagSet, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() == "" {
		return err
	}
	word := unknown.GetSpecifiedShortnames()
	if op.IsNumbers(word) {
		return fmt.Errorf("-%s follows no flag; give a vector as one word with commas, such as --min=-1,-2,0", word)
	}
	if name, _, _ := strings.Cut(word, "="); flags.Lookup(name) != nil {
		return fmt.Errorf("-%s needs two dashes: --%[1]s", name)
	}
	return err
}
