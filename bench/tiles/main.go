// Command tiles makes the survey that bench/tiles.sh down-samples, and checks the result.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "tiles:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	usage := errors.New("usage: tiles write COUNT FOLDER | check COUNT THINNED | in-memory COUNT FOLDER THINNED")
	if len(args) < 3 {
		return usage
	}
	count, err := strconv.Atoi(args[1])
	switch {
	case err != nil || count < 1:
	case args[0] == "write":
		return writeTiles(count, args[2])
	case args[0] == "check":
		return checkAgainstRecipe(ctx, count, args[2])
	case args[0] == "in-memory" && len(args) == 4:
		return checkAgainstMemory(ctx, count, args[2], args[3])
	}
	return usage
}
