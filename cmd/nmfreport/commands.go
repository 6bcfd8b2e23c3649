package main

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nmfkit/nmfkit/internal/version"
)

// rootCommand returns the main job, with the other commands under it. args are recorded in reports.
func rootCommand(args []string) *cobra.Command {
	root := mainCommand(args)
	root.Version = version.String()
	root.SetVersionTemplate("nmfreport {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.CompletionOptions.HiddenDefaultCmd = true
	root.SetHelpFunc(printHelp)
	root.AddCommand(demoCommand(args), fitCommand(args), rankCommand(), transformCommand(args), updateCommand(args), reportCommand(args), showCommand(), compareCommand(), kernelCommand())
	return root
}

func init() { cobra.EnableCommandSorting = false }

func mainCommand(args []string) *cobra.Command {
	j := &job{args: args, reportPath: defaultReport}
	return j.command(&cobra.Command{
		Use:   "nmfreport INPUT",
		Short: "Find the topics in a file and write a report on them",
		Long: `Find the topics in a file and write a report on them.

INPUT holds texts, a document-term table or a network's edges, as CSV, TSV,
JSON Lines, xlsx, Parquet, Matrix Market or .npz, plain or gzipped. It may also
be a folder of text files, or - for standard input. With no flags, nmfreport
finds the columns, picks the model and the weighting, and says what it chose.`,
		Example: `nmfreport demo
nmfreport speeches.csv -k auto --by party -o speeches.html
nmfreport posts.jsonl --loss kl --seed-words "Sport=match,league" --export out
nmfreport contacts.csv --undirected --period hour --figures figures`,
	}, func(ctx context.Context, files []string) error { return j.analyze(ctx, files[0]) },
		j.resultFlags, j.reportFlags, j.runFlags, j.modelFlags, j.rankFlags, j.stabilityFlags, j.classicFlags, j.temporalFlags, j.logisticFlags, j.likeliestFlag, j.streamFlags, j.fileFlags, j.columnFlags, j.textFlags)
}

func demoCommand(args []string) *cobra.Command {
	j := &job{args: args, reportPath: defaultReport}
	return j.command(&cobra.Command{
		Use:     "demo",
		Short:   "Do the same on built-in State of the Union passages, 1790 to 2021",
		Example: "nmfreport demo\nnmfreport demo -k 15 --by party --export out",
	}, func(ctx context.Context, _ []string) error {
		j.title = cmp.Or(j.title, "Two centuries of the State of the Union")
		return j.analyze(ctx, demoInput)
	},
		j.resultFlags, j.reportFlags, j.runFlags, j.modelFlags, j.rankFlags, j.stabilityFlags, j.classicFlags, j.temporalFlags, j.logisticFlags, j.textFlags)
}

func fitCommand(args []string) *cobra.Command {
	j := &job{args: args}
	return j.command(&cobra.Command{
		Use:     "fit INPUT --export DIR",
		Short:   "Fit a model and export its numbers, with no report",
		Example: "nmfreport fit counts.mtx -k 50 --loss kl --export out",
	}, func(ctx context.Context, files []string) error { return j.analyze(ctx, files[0]) },
		j.resultFlags, j.runFlags, j.modelFlags, j.rankFlags, j.stabilityFlags, j.classicFlags, j.temporalFlags, j.logisticFlags, j.likeliestFlag, j.streamFlags, j.fileFlags, j.columnFlags, j.textFlags)
}

func transformCommand(args []string) *cobra.Command {
	j := &job{args: args}
	return j.command(&cobra.Command{
		Use:   "transform MODEL INPUT --export DIR",
		Short: "Weigh new documents on a saved model's topics",
		Long: `Weigh new documents on a saved model's topics.

Texts are tokenized and weighted as the model's were. The columns of a table are
matched by name. MODEL is a model.nmf, or the export folder that holds it.`,
		Example: "nmfreport transform out/model.nmf new.csv --export scored",
	}, func(ctx context.Context, files []string) error { return j.transform(ctx, files[0], files[1]) },
		j.resultFlags, j.reportFlags, j.runFlags, j.likeliestFlag, j.fileFlags, j.columnFlags)
}

func reportCommand(args []string) *cobra.Command {
	j := &job{args: args, reportPath: defaultReport}
	return j.command(&cobra.Command{
		Use:     "report MODEL",
		Short:   "Write a report from a saved model",
		Example: `nmfreport report out/model.nmf --names "Law,War,5=Schools" --by party`,
	}, func(ctx context.Context, files []string) error { return j.reportSaved(ctx, files[0]) },
		j.resultFlags, j.reportFlags, j.runFlags)
}

func compareCommand() *cobra.Command {
	j := new(job)
	return j.command(&cobra.Command{
		Use:     "compare MODEL MODEL",
		Short:   "Match the topics of two saved models",
		Example: "nmfreport compare k10/model.nmf k20/model.nmf",
	}, func(_ context.Context, files []string) error { return j.compare(files[0], files[1]) }, j.quietFlag)
}

// flagGroup defines some flags, and returns the heading that they have in the help.
type flagGroup func(*pflag.FlagSet) (heading string)

// command completes cmd. Its Use line says how many files it takes, in capitals before any flag.
func (j *job) command(cmd *cobra.Command, do func(ctx context.Context, files []string) error, groups ...flagGroup) *cobra.Command {
	addFlags(cmd, groups)
	cmd.Flags().SetNormalizeFunc(usualName)
	operands, _, _ := strings.Cut(cmd.Use, " --")
	wanted := strings.Fields(operands)[1:]
	cmd.Args = func(cmd *cobra.Command, files []string) error { return checkOperands(cmd, files, wanted) }
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		j.flags, j.stdin, j.stdout = cmd.Flags(), cmd.InOrStdin(), cmd.OutOrStdout()
		j.console = newConsole(j.stdout, cmd.ErrOrStderr(), j.quiet, j.verbose)
		if j.reportPath == standardStream {
			j.console.stdout = j.console.stderr
		}
		defer j.console.clearBar()
		if strings.Contains(cmd.Use, "--export") && j.exportDir == "" && j.reportPath == "" && j.figuresDir == "" {
			return usagef("the results need a folder: add --export DIR")
		}
		if threads := j.request.Options.Threads; threads > 0 && threads < runtime.GOMAXPROCS(0) {
			// Readers, figures and the garbage collector take no option for it.
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		}
		return do(cmd.Context(), files)
	}
	return cmd
}

// usualName accepts the names that flags have in other tools, such as --max_iter and --rank.
func usualName(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	synonyms := map[string]string{"k": "topics", "rank": "topics", "optimizer": "solver"}
	return pflag.NormalizedName(cmp.Or(synonyms[name], strings.ReplaceAll(name, "_", "-")))
}

func checkOperands(cmd *cobra.Command, files, wanted []string) error {
	switch {
	case len(files) < len(wanted) && !cmd.HasParent():
		return usagef(`no input: name a file, or try "nmfreport demo"`)
	case len(files) < len(wanted):
		return usagef("%s is missing: the form is %q", wanted[len(files)], "nmfreport "+cmd.Use)
	}
	if near := mistypedCommand(cmd, files); near != "" {
		return usagef("there is no file or command %q: did you mean %q?", files[0], near)
	}
	if len(files) > len(wanted) {
		return usagef("%q is one argument too many: put quotes around a name with spaces, and several text files in a folder", files[len(wanted)])
	}
	return nil
}

// mistypedCommand returns the command that the first word resembles, if that word names no file.
func mistypedCommand(cmd *cobra.Command, words []string) string {
	if !cmd.HasSubCommands() || len(words[0]) < len("fit") {
		return ""
	}
	cmd.SuggestionsMinimumDistance = 2
	near := cmd.SuggestionsFor(words[0])
	if _, err := os.Stat(words[0]); err == nil || len(near) == 0 {
		return ""
	}
	return near[0]
}
