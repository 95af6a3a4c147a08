package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/run/batch"
)

func (a *app) batchCommand() *cobra.Command {
	var b batch.Batch
	var shard *batch.Shard
	command := &cobra.Command{
		Use:   "batch INPUTS... --out DIR [--ext EXT] [--shard I/N] [--buffer D] -- COMMAND [FLAGS] [then COMMAND [FLAGS]...]",
		Short: "Run a command on each of many files, and resume where an earlier run stopped",
		Example: "  voxcast batch velodyne --out arrays -- voxelize --size 0.1\n" +
			"  voxcast batch 'parts/**/*.stl' --out fields --shard 0/4 -- distance --resolution 64 --query signed\n" +
			"  voxcast batch scans --out clouds --ext ply -- convert\n" +
			"  voxcast batch tiles --out thin --ext las --buffer 1 -- downsample --size 0.5 --origin world",
		Args: func(command *cobra.Command, args []string) (err error) {
			dash := command.ArgsLenAtDash()
			if dash < 0 || dash == len(args) {
				return errors.New("batch needs a command after --, such as -- voxelize --size 0.1")
			}
			if b.Inputs = args[:dash]; dash == 0 {
				return errors.New("batch needs a file to read")
			}
			b.Chain, err = a.parseBatchChain(args[dash:])
			return err
		},
		RunE: job(func(ctx context.Context, _ []string) error { return a.runBatch(ctx, b, shard) }),
	}
	command.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown") {
			return fmt.Errorf("%w; the command and its flags go after --", err)
		}
		return err
	})
	flags := command.Flags()
	flags.Func("out", "write the outputs and the report in the folder `DIR`, which is made if need be", into(&b.Folder, op.ParsePath))
	flags.Func("ext", "the outputs' format `EXT`, such as ply (default npz, or png for render and tif for a raster)", into(&b.Extension, parseExtension))
	flags.Func("shard", "do only share `I/N` of the inputs, with I counted from 0 (default: this task's share of a Slurm job array or a Kubernetes indexed Job)",
		into(&shard, optional(batch.ParseShard)))
	flags.Func("buffer", "process each tile together with its neighbours' points within `D`, so that the outputs meet without seams", into(&b.Buffer, op.ParseLength))
	flags.BoolVar(&b.Overwrite, "overwrite", false, "replace files in DIR that no batch made, or that were changed since")
	flags.BoolVar(&b.RedoOutdated, "redo-outdated", false, "also redo finished inputs if a fix in a newer Voxcast may change their results")
	cobra.CheckErr(command.MarkFlagRequired("out"))
	return command
}

// isBatchable is true of the operations that turn an input into an output.
func isBatchable(operation *op.Operation) bool { return operation.Output != "" }

func (a *app) parseBatchChain(words []string) (run.Chain, error) {
	cannotRun := func(name string) error {
		return fmt.Errorf("batch cannot run %q; after -- give one of %s", name, operationNames(isBatchable))
	}
	if op.Lookup(words[0]) == nil {
		return nil, cannotRun(words[0])
	}
	chain, err := a.parseChain(words)
	if err != nil {
		return nil, err
	}
	if !isBatchable(chain.Last().Operation) {
		return nil, cannotRun(chain.Last().Name)
	}
	return chain, chain.Check(true)
}

func parseExtension(text string) (string, error) {
	text = strings.ToLower(strings.TrimPrefix(text, "."))
	if text == "" || (strings.ContainsAny(text, `./\`) && "."+text != input.COPCExtension) {
		return "", errors.New("give one extension, such as npz")
	}
	return text, nil
}

// runBatch takes the shard from the environment if none is given.
func (a *app) runBatch(ctx context.Context, b batch.Batch, shard *batch.Shard) (err error) {
	shardSource := "--shard"
	if shard != nil {
		b.Shard = *shard
	} else if b.Shard, shardSource, err = batch.ShardFromEnvironment(os.Getenv); err != nil {
		return op.UsageError{Err: err}
	}
	if b.Device, err = a.chooseDevice(); err != nil {
		return err
	}
	if b.Chain.IsOnHost() {
		if err := a.checkDeviceFlag(ctx); err != nil {
			return err
		}
	}
	b.Chain[0].CRS = a.crs
	tally := a.newTally()
	b.Planned, b.Finished = tally.start, tally.add
	b.Warn = func(warning string) { a.note("voxcast: warning: " + warning) }
	ctx, erase := a.withProgress(ctx)
	summary, err := b.Run(ctx)
	erase()
	if tally.bar.clear(); err != nil {
		return err
	}
	return tally.report(summary, shardSource)
}
