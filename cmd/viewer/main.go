// Viewer shows point clouds in the browser. It is `voxcast view` under its own name.
package main

import (
	"os"

	"github.com/voxcast/voxcast/internal/cli"
)

func main() { os.Exit(cli.Main(append([]string{"view"}, os.Args[1:]...))) }
