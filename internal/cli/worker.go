package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/internal/run/worker"
)

func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use: "worker", Short: "Serve the Python package, which starts this by itself", Hidden: true, Args: cobra.NoArgs,
		RunE: job(func(ctx context.Context, _ []string) error { return worker.Serve(ctx, os.Stdin) }),
	}
}
