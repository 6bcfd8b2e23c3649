package main

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nmfkit/nmfkit/internal/atomicfile"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
)

func rankCommand() *cobra.Command {
	j := new(job)
	cmd := j.command(&cobra.Command{
		Use:   "rank INPUT",
		Short: "Compare numbers of topics, and recommend one",
		Long: `Compare numbers of topics, and recommend one.

Each rank is scored by its loss on held-out data, its stability and its coherence.`,
		Example: "nmfreport rank speeches.csv -k 2..20 --export ranks\nnmfreport rank counts.mtx -k 10,20,40,80 --loss kl",
	}, func(ctx context.Context, files []string) error { return j.compareRanks(ctx, files[0]) },
		j.rankResultFlags, j.runFlags, j.modelFlags, j.rankFlags, j.classicFlags, j.temporalFlags, j.logisticFlags, j.fileFlags, j.columnFlags, j.textFlags)
	cmd.Flags().Lookup("topics").Usage = "compare these `RANKS`: 2..20, 5,10,20, or 20 for 1..20 (default 1..30)"
	return cmd
}

func (j *job) rankResultFlags(f *pflag.FlagSet) string {
	f.StringVar(&j.exportDir, "export", "", "write ranks.csv and the figure ranks.svg into `DIR`")
	f.StringVar(&j.figuresDir, "figures", "", "write the figure into `DIR`, as SVG, PNG and PDF")
	return "Results of a comparison"
}

// setRanks reads -k: a number, "auto", a range or a list.
func (j *job) setRanks(text string) error {
	r, rank := &j.ranks, &j.request.Options.Rank
	j.chooseRank, *rank, r.Min, r.Max, r.Ranks = true, 0, 0, 0, nil
	var err error
	switch low, high, isRange := strings.Cut(text, ".."); {
	case strings.EqualFold(text, "auto"):
	case isRange:
		if err = whole(&r.Min, 1)(low); err == nil {
			err = whole(&r.Max, r.Min)(high)
		}
	case strings.Contains(text, ","):
		items := strings.Split(text, ",")
		r.Ranks = make([]int, len(items))
		for i, item := range items {
			err = errors.Join(err, whole(&r.Ranks[i], 1)(strings.TrimSpace(item)))
		}
	default:
		j.chooseRank, err = false, whole(rank, 1)(text)
	}
	if err != nil {
		return errors.New("give a whole number, 1 or more; auto; a rising range such as 2..20; or a list such as 5,10,20")
	}
	return nil
}

func (j *job) compareRanks(ctx context.Context, input string) error {
	x, err := j.readInput(ctx, input)
	if err != nil {
		return err
	}
	if x, j.ranks.Fit, err = j.plan(x); err != nil {
		return err
	}
	if !j.chooseRank {
		j.ranks.Max = j.ranks.Fit.Rank
	}
	c, err := nmf.CompareRanks(ctx, x, j.ranks)
	if err != nil {
		return err
	}
	j.console.note(c.Notes...)
	j.console.printRanks(c)
	figure := plotting.Ranks(c)
	return j.writeEach(ctx,
		output{j.exportDir, func() error {
			return atomicfile.WriteAll(ctx, csvFile(j.ranksPath(), c.Table()), atomicfile.File{
				Path:  filepath.Join(j.exportDir, "ranks.svg"),
				Write: func(w io.Writer) error { return figure.Write(w, plotting.SVG) },
			})
		}},
		output{j.figuresDir, func() error { return plotting.SaveAll(j.figuresDir, []*plotting.Figure{figure}) }},
	)
}

func (j *job) ranksPath() string { return filepath.Join(j.exportDir, "ranks.csv") }

func (c *console) printRanks(ranks *nmf.RankComparison) {
	const layout = "%4v %14s %12s %10s %10s%s"
	c.result(layout, "k", "held-out loss", "spread", "stability", "coherence", "")
	for _, s := range ranks.Scores {
		mark := ""
		if s.K == ranks.Recommended {
			mark = "  recommended"
		}
		c.result(layout, s.K, spell.Number(s.HeldOut, 5), spell.Number(s.Spread, 2), spell.Fixed(s.Stability, 2), spell.Fixed(s.Coherence, 3), mark)
	}
	c.result("")
	c.result("%s", ranks.Reason)
}
