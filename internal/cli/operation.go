package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
)

// operationCommand is that of a row of the table. It parses its own words, since they may be those of a whole chain.
func (a *app) operationCommand(operation *op.Operation) *cobra.Command {
	var chain run.Chain
	command := &cobra.Command{
		Use: operation.Name + " " + operation.Usage, Short: operation.Summary, Example: operation.Example,
		DisableFlagParsing: true,
		Args: func(_ *cobra.Command, words []string) (err error) {
			if chain, err = a.parseChain(append([]string{operation.Name}, words...)); err != nil {
				return err
			}
			return chain.Check(false)
		},
		RunE: job(func(ctx context.Context, _ []string) error { return a.runChain(ctx, chain) }),
	}
	addOptions(command.Flags(), operation.NewStep())
	return command
}

// wordsAnnotation holds the words that a flag takes, for a shell to offer.
const wordsAnnotation = "words"

// backquoted marks the name of a flag's value as pflag wants it.
var backquoted = strings.NewReplacer("{", "`", "}", "`").Replace

func addOptions(flags *pflag.FlagSet, step *op.Step) {
	for _, option := range step.Flags() {
		help, set := backquoted(option.Help), func(text string) error { return step.Set(option.Name, text) }
		switch {
		case option.IsSwitch:
			flags.BoolFunc(option.Name, help, set)
		case option.Name == "output":
			flags.FuncP(option.Name, "o", help, set)
		default:
			flags.Func(option.Name, help, set)
		}
		flags.Lookup(option.Name).Annotations = map[string][]string{wordsAnnotation: option.Words}
	}
}

func (a *app) runChain(ctx context.Context, chain run.Chain) error {
	chain[0].CRS = a.crs
	task, err := run.NewTask(chain, a.started)
	if err != nil {
		return err
	}
	choice, err := a.chooseFor(ctx, chain)
	if err != nil {
		return err
	}
	ctx, erase := a.withProgress(ctx)
	outcome, err := task.Run(ctx, choice)
	if erase(); err != nil {
		return err
	}
	a.warnings = append(a.warnings, outcome.Warnings...)
	return a.reportChain(chain, outcome)
}
