package cli

import (
	"context"
	"os"
	"strings"

	"github.com/voxcast/voxcast/format"
)

// checkOutput refuses, before any work, an output that could not be written or that would replace an input.
// An empty path means no output.
func checkOutput(path string, kind any, inputs ...string) error {
	if path == "" {
		return nil
	}
	if existing, err := os.Stat(path); err == nil {
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
				return usagef("-o %s would overwrite the input %s; choose another name", path, input)
			}
		}
	}
	return format.CanWrite(path, kind)
}

// warnOfLosses names, and returns, what the output's format cannot hold of a cloud or mesh.
func (a *app) warnOfLosses(path string, value any) []string {
	lost := format.Losses(path, value)
	if len(lost) > 0 {
		a.warnf("%s cannot hold %s", path, strings.Join(lost, "; "))
	}
	return lost
}

// writeOutput writes value, unless there is no output or the job was interrupted.
func writeOutput(ctx context.Context, path string, value any) error {
	if path == "" || ctx.Err() != nil {
		return ctx.Err()
	}
	if turn, ok := ctx.Value(turnKey{}).(*turn); ok {
		turn.files = append(turn.files, path)
	}
	return format.Write(ctx, path, value)
}
