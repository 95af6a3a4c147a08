package cli

import "github.com/spf13/cobra"

// Commands returns the tree of commands, with the values that their flags offer to a shell. api.txt is checked against it.
func Commands() *cobra.Command {
	root := new(app).rootCommand()
	offerValues(root)
	root.InitDefaultCompletionCmd()
	return root
}
