package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
)

// helpWanted is no failure: the named command's words asked for its help.
type helpWanted struct{ command string }

func (h helpWanted) Error() string { return "help is wanted for " + h.command }

// parseChain takes commands with "then" between them. It also sets the flags that every command takes, which may
// stand in any step.
func (a *app) parseChain(words []string) (chain run.Chain, err error) {
	for hasNext := true; hasNext; {
		if len(words) == 0 {
			return nil, fmt.Errorf("%s needs a command after it; a file of that name is ./%[1]s", run.Then)
		}
		operation := op.Lookup(words[0])
		if operation == nil {
			return nil, fmt.Errorf("a chain cannot run %q; after %s give one of %s", words[0], run.Then, operationNames(func(*op.Operation) bool { return true }))
		}
		chain = append(chain, operation.NewStep())
		if words, hasNext, err = a.parseStep(chain.Last(), words[1:]); err == nil {
			err = chain.Last().TakeLastArgument()
		}
		if err != nil {
			return nil, chain.Blame(len(chain)-1, err)
		}
	}
	return chain, nil
}

// parseStep stops at a "then" that is neither a flag's value nor after a "--", and returns the words that follow it.
func (a *app) parseStep(step *op.Step, words []string) (rest []string, hasNext bool, err error) {
	flags := pflag.NewFlagSet(step.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SetInterspersed(false)
	a.addSharedFlags(flags)
	addOptions(flags, step)
	for len(words) > 0 {
		if err := flags.Parse(words); errors.Is(err, pflag.ErrHelp) {
			return nil, false, helpWanted{step.Name}
		} else if err != nil {
			return nil, false, explainFlagError(flags, err)
		}
		switch words = flags.Args(); {
		case flags.ArgsLenAtDash() >= 0 || len(words) == 0:
			step.Arguments, words = append(step.Arguments, words...), nil
		case words[0] == run.Then:
			return words[1:], true, nil
		default:
			step.Arguments, words = append(step.Arguments, words[0]), words[1:]
		}
	}
	return nil, false, nil
}

func operationNames(keep func(*op.Operation) bool) string {
	var names []string
	for _, operation := range op.All() {
		if keep(operation) {
			names = append(names, operation.Name)
		}
	}
	return strings.Join(names, ", ")
}

func (a *app) reportChain(chain run.Chain, outcome *run.Outcome) error {
	summary := outcome.Steps[0].Words
	if len(chain) > 1 {
		var lines []string
		for _, step := range outcome.Steps {
			lines = append(lines, step.Name+": "+step.Words)
		}
		summary = strings.Join(append(lines, op.Counted(len(chain), "step")), "\n")
	}
	if len(chain) > 1 || !chain.IsOnHost() {
		summary = withPlace(summary, outcome.Computed)
	}
	if len(outcome.Files) > 0 || chain.Last().Operation.Output != "" {
		summary += "\n" + wrote(outcome.Files...)
	}
	if len(chain) > 1 {
		return a.report(run.ChainResult{Computed: outcome.Computed, Steps: outcome.Steps}, summary)
	}
	return a.report(outcome.Keys(), summary)
}
