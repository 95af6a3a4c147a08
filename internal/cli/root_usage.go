package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func oneFile(command *cobra.Command, args []string) error {
	if len(args) == 2 && command.Flags().Lookup("output") != nil && !command.Flags().Changed("output") {
		return fmt.Errorf("%s takes one file, but got %q; put -o before the output, or quotes around a name with spaces", command.Name(), args)
	}
	if len(args) > 1 {
		return fmt.Errorf("%s takes one file, but got %q; put quotes around a name with spaces", command.Name(), args)
	}
	return someFiles(command, args)
}

func someFiles(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("%s needs a file to read", command.Name())
	}
	return nil
}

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
func explainFlagError(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() == "" {
		return err
	}
	word := unknown.GetSpecifiedShortnames()
	if _, notNumbers := listOf(parseFinite)(word); notNumbers == nil {
		return fmt.Errorf("-%s follows no flag; give a vector as one word with commas, such as --min=-1,-2,0", word)
	}
	if name, _, _ := strings.Cut(word, "="); command.Flags().Lookup(name) != nil {
		return fmt.Errorf("-%s needs two dashes: --%[1]s", name)
	}
	return err
}
