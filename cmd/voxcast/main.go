// Voxcast turns point clouds into voxels and casts rays at them.
package main

import (
	"os"

	"github.com/voxcast/voxcast/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
