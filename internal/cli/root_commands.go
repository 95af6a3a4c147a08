package cli

import "github.com/spf13/cobra"

// Commands returns the tree of commands, with the values that their flags offer to a shell. api.txt is checked against it.
func Commands() *cobra.Command {
	root := new(app).rootCommand()
	prepareCompletion(root, []string{cobra.ShellCompRequestCmd, ""})
	root.InitDefaultCompletionCmd()
	return root
}
