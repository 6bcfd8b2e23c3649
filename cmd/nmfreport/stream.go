package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
)

func updateCommand(args []string) *cobra.Command {
	j := &job{args: args}
	return j.command(&cobra.Command{
		Use:   "update MODEL INPUT --export DIR",
		Short: "Let a saved classic model's topics learn from new documents",
		Long: `Let a saved classic model's topics learn from new documents.

The earlier documents go on counting, and need not be at hand. Topics keep their
numbers and names, and the model keeps its terms. INPUT is read in blocks, so it
may be larger than memory.`,
		Example: "nmfreport update january/model.nmf february.csv --export february",
	}, func(ctx context.Context, files []string) error { return j.update(ctx, files[0], files[1]) },
		j.resultFlags, j.reportFlags, j.runFlags, j.stoppingFlags, j.blockFlag, j.fileFlags, j.columnFlags)
}

func (j *job) streamFlags(f *pflag.FlagSet) string {
	f.BoolVar(&j.stream, "stream", false, "fit the classic model from disk, a block of rows at a time")
	return j.blockFlag(f)
}

func (j *job) blockFlag(f *pflag.FlagSet) string {
	f.Var(whole(&j.blockRows, 1), "block-rows", "hold `N` rows in a block (default 10,000)")
	return "Input larger than memory"
}

// analyzeBlocks is analyze for input that need not fit in memory.
func (j *job) analyzeBlocks(ctx context.Context, input string) error {
	if j.chooseRank || j.stability || j.refits > 0 {
		return usagef("comparing ranks and measuring stability need the data in memory: drop --stream, or give one rank (-k)")
	}
	if err := j.checkLikeliest(nmf.Classic); err != nil {
		return err
	}
	return j.withBlocks(ctx, input, func(blocks *dataset.Blocks) error {
		plan, err := nmf.ChooseForBatches(ctx, blocks, j.completeRequest())
		j.note(plan.Notes...)
		if err != nil {
			return err
		}
		if j.batches, err = blocks.Weight(ctx, plan.Weighting); err != nil {
			return err
		}
		model, err := nmf.FitBatches(ctx, j.batches, plan.Options)
		if err != nil {
			return err
		}
		return j.publish(ctx, model.WithCommand(j.savedCommands()))
	})
}

func (j *job) update(ctx context.Context, modelPath, input string) error {
	saved, err := j.loadToApply(modelPath)
	if err != nil {
		return err
	}
	return j.withBlocks(ctx, input, func(blocks *dataset.Blocks) error {
		model, err := saved.Update(ctx, blocks, j.completeRequest().Options)
		if err != nil {
			return err
		}
		first, err := blocks.Block(0)
		if err != nil {
			return err
		}
		_, coverage, err := saved.Recipe().Apply(saved.Labels().Terms, first)
		if err != nil {
			return err
		}
		j.note(fmt.Sprint("in the first block, ", coverage))
		j.batches = blocks
		return j.publish(ctx, model.WithCommand(j.savedCommands()))
	})
}

// withBlocks spills the input to a temporary file, which lasts while use runs.
func (j *job) withBlocks(ctx context.Context, input string, use func(*dataset.Blocks) error) error {
	if err := j.prepare(ctx, input); err != nil {
		return err
	}
	j.console.status("reading")
	start := time.Now()
	blocks, err := dataset.OpenBlocks(ctx, input, &j.read, j.blockRows)
	if err != nil {
		return err
	}
	defer func() { _ = blocks.Close() }()
	j.readTime = time.Since(start)
	first, err := blocks.Block(0)
	if err != nil {
		return err
	}
	if err := j.accept(first); err != nil {
		return err
	}
	return use(blocks)
}
